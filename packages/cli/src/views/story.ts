// An object's story in a few lines: the answer first, then the evidence.
import type { AdmissionEntry } from "@trimtab/protocol";
import { describeObject, type RolloutInfo } from "@trimtab/protocol/record";
import {
  admissionLines,
  describeAge,
  describeCause,
  describeCount,
  describeIgnored,
  describeNeighbour,
  describePart,
  describeProspect,
  describeRelated,
  describeRollout,
  describeSpan,
  describeState,
  describeWrite,
  describeWriteSummary,
  outcomePiece,
  sourcePiece,
  writeLine,
} from "@trimtab/protocol/wording";
import type { Story, ToldRun } from "../operator/story.ts";
import { styled, type Line } from "../terminal/output.ts";
import { diagnosisLines, fromHere, section } from "./pieces.ts";

const MOST_LISTED = 5;

/** What `trimtab why` prints for one object. `now` is the gateway's time. */
export function storyView({ state, via, runs, admissions, rollout, diagnoses }: Story, now: number): Line[] {
  const { object, related, last } = state;
  const relation = via?.relation === "child" ? "is a child of" : "is read by";
  const unready = state.gone ? [] : related.filter((it) => it.state !== "ready");
  const children = state.children > 0 ? [`${state.readyChildren} of ${state.children} children ready`] : [];
  const facts = [`Controller ${state.controller}`, describeCount(state.runs, "run"), ...children];
  return [
    ...(via ? [[`${describeObject(via.object)} ${relation} ${describeObject(object)}.`], []] : []),
    [
      styled("bold", describeState(state)),
      state.paused || state.gone ? "" : sourcePiece(last?.source, fromHere),
    ],
    [styled("dim", facts.join(", "))],
    ...some(
      unready.map((it) => ["  ", describeRelated(it, object.namespace)]),
      "  ",
    ),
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

function runLines({ summary, record, followedBy }: ToldRun, now: number): Line[] {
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
    ...(followedBy > 0
      ? [["  ", styled("dim", `… ${describeCount(followedBy, "run")} that changed no other object`)]]
      : []),
  ];
}

function some(lines: readonly Line[], indent = " ".repeat(10)): readonly Line[] {
  if (lines.length <= MOST_LISTED + 1) return lines;
  return [
    ...lines.slice(0, MOST_LISTED),
    [indent, styled("dim", `… and ${lines.length - MOST_LISTED} more`)],
  ];
}
