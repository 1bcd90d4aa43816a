// An object's story in a few lines: the answer first, then the evidence.
import type { AdmissionEntry } from "@trimtab/protocol";
import { describeObject, type RolloutInfo } from "@trimtab/protocol/record";
import {
  admissionLines,
  describeAge,
  describeCause,
  describeChildren,
  describeCount,
  describeIgnored,
  describeNeighbour,
  describePart,
  describeProspect,
  describeRelated,
  describeRetries,
  describeRollout,
  describeRootCause,
  describeSpan,
  describeState,
  describeWrite,
  describeWriteSummary,
  outcomePiece,
  sourcePiece,
  writeLine,
} from "@trimtab/protocol/wording";
import type { ToldRun } from "../operator/runs.ts";
import type { Story } from "../operator/story.ts";
import { styled, type Line } from "../terminal/output.ts";
import { diagnosisLines, fromHere, section } from "./pieces.ts";

const MOST_LISTED = 5;

/** What `trimtab why` prints for one object. `now` is the gateway's time. */
export function storyView(story: Story, now: number): Line[] {
  const { state, via, runs, admissions, rollout, diagnoses, explanation } = story;
  const { object, related, last, gone, paused, deleting } = state;
  const relation = via?.relation === "child" ? "is a child of" : "is read by";
  const explained = explanation?.causes.flatMap(({ chain }) => chain.slice(0, 1).map(describeObject)) ?? [];
  const unready = related.filter(
    (it) => !gone && !deleting && it.state !== "ready" && !explained.includes(describeObject(it.object)),
  );
  const facts = [
    `Controller ${state.controller}`,
    // History outlasts a restart and a takeover, and this count does not.
    !gone && `${describeCount(state.runs, "run")} since this replica took it on`,
    describeChildren(state),
  ];
  return [
    ...(via ? [[`${describeObject(via.object)} ${relation} ${describeObject(object)}.`], []] : []),
    [styled("bold", headline(story, now)), paused || gone ? "" : sourcePiece(last?.source, fromHere)],
    ...causeLines(story),
    ...some(
      unready.map((it) => ["  ", describeRelated(it, object.namespace)]),
      "  ",
    ),
    [styled("dim", facts.filter(Boolean).join(", "))],
    ...section("Rollout", rollout ? rolloutLines(state, rollout, now) : []),
    ...section("Diagnoses", diagnoses.flatMap(diagnosisLines)),
    ...section(
      "Last runs",
      runs.flatMap((run) => runLines(run, now)),
    ),
    ...admissionsSection(admissions, now),
    ...section(
      "Caused no run",
      state.ignored.map((it) => [
        "  ",
        describeIgnored(it, object),
        styled("dim", `  ${describeAge(it.time, now)}`),
      ]),
    ),
    ...section("Next", [["  ", describeProspect(state, now)]]),
  ];
}

/** What webhooks last answered about an object, or nothing if none was asked. */
export function admissionsSection(entries: readonly AdmissionEntry[], now: number): Line[] {
  const lines = entries.flatMap(({ admission, time }): Line[] => {
    const [verdict = [], ...rest] = admissionLines(admission, fromHere);
    return [
      ["  ", styled("dim", `${describeAge(time, now)}  `), ...verdict],
      ...rest.map((line) => ["    ", ...line]),
    ];
  });
  return section("Last admissions", lines);
}

/** A gateway knows only that it has no row for an object. The cluster knows why. */
function headline({ state, explanation }: Story, now: number): string {
  const name = describeObject(state.object);
  const presence = explanation?.presence;
  if (presence === "absent" && (state.gone || state.asOf !== undefined))
    return `${name} is gone: it was deleted`;
  if (presence === "left-out" && state.gone) return `${name} exists, but is no longer this controller's`;
  if (presence === "selected" && state.gone) return `${name} exists, and the operator has yet to take it on`;
  return describeState(state, now);
}

function causeLines({ state, explanation, unexplained }: Story): Line[] {
  const { last, deleting, asOf, children, readyChildren } = state;
  const isWell = last?.outcome === "ready" && !deleting && asOf === undefined && readyChildren === children;
  if (unexplained !== undefined) return isWell ? [] : [["  ", styled("yellow", unexplained)]];
  if (explanation?.presence === "absent")
    return state.gone || state.asOf !== undefined ? [] : [["  It no longer exists."]];
  return (explanation?.causes ?? []).flatMap((cause): Line[] => [
    ["  ", describeRootCause(cause, state.object.namespace)],
    ...(cause.fix ? [["    Fix: ", cause.fix]] : []),
  ]);
}

function rolloutLines(state: Story["state"], rollout: RolloutInfo, now: number): Line[] {
  const holders = rollout.restarting.map(({ object, since }): Line => [
    "  Restarting ",
    describeNeighbour(object, state.object.namespace),
    styled("dim", `  for ${describeSpan(now - since)}`),
  ]);
  return [
    ["  ", describeRollout(rollout)],
    ...some(holders, "  "),
    ["  ", describePart(state, rollout, now) ?? ""],
  ];
}

function runLines({ summary, record, retries = [], followedBy }: ToldRun, now: number): Line[] {
  const repeats = describeRetries({ first: summary, retries }, now);
  const { id, object } = summary.run;
  const sent = (record?.writes ?? summary.writes).filter(
    ({ outcome, call }) => outcome !== "skipped" && call !== "event",
  );
  // When some must be left out, it should be the finalizers, holds and inventories that come before the first child.
  const rank = ({ call, effect }: (typeof sent)[number]): number =>
    Number(
      sent.length > MOST_LISTED + 1 && effect === "updated" && (call === "finalizer" || call === "hold"),
    );
  const writes = sent
    .toSorted((left, right) => rank(left) - rank(right))
    .map((write) => {
      const words =
        "at" in write
          ? describeWrite(write, object.namespace)
          : describeWriteSummary(write, object.namespace);
      return ["    ", ...writeLine(write, words, fromHere)];
    });
  return [
    [
      ...["  ", styled("cyan", id), styled("dim", `  ${describeAge(summary.time, now)}  `)],
      ...[outcomePiece(summary), sourcePiece(summary.source, fromHere)],
    ],
    ...some(summary.causes.map((cause) => ["    why   ", describeCause(cause, object)])),
    ...(writes.length > 0 ? some(writes) : [["    did   ", styled("dim", "Nothing")]]),
    ...(repeats ? [["    then  ", repeats]] : []),
    ...(followedBy > 0 ? [["  ", styled("dim", `… ${describeCount(followedBy, "more run")}`)]] : []),
  ];
}

function some(lines: readonly Line[], indent = " ".repeat(10)): readonly Line[] {
  if (lines.length <= MOST_LISTED + 1) return lines;
  return [
    ...lines.slice(0, MOST_LISTED),
    [indent, styled("dim", `… and ${lines.length - MOST_LISTED} more`)],
  ];
}
