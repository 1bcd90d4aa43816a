// An object's story in a few lines: the answer first, then the evidence.
import { describeObject } from "@trimtab/protocol/record";
import {
  describeAge,
  describeCause,
  describeCount,
  describeIgnored,
  describeProspect,
  describeRelated,
  describeState,
  describeWrite,
  describeWriteSummary,
} from "@trimtab/protocol/wording";
import type { Story, ToldRun } from "../operator/story.ts";
import { styled, type Line } from "../terminal/line.ts";
import { diagnosisLines, outcomePiece, section, sourcePiece, writeLine } from "./pieces.ts";

const MOST_LISTED = 5;

/** What `trimtab why` prints for one object. `now` is the gateway's time. */
export function storyView({ state, via, runs, diagnoses }: Story, now: number): Line[] {
  const { object, related, last } = state;
  const relation = via?.relation === "child" ? "is a child of" : "is read by";
  const unready = state.gone ? [] : related.filter((it) => it.state !== "ready");
  const children = state.children > 0 ? [`${state.readyChildren} of ${state.children} children ready`] : [];
  const facts = [`Controller ${state.controller}`, describeCount(state.runs, "run"), ...children];
  return [
    ...(via ? [[`${describeObject(via.object)} ${relation} ${describeObject(object)}.`], []] : []),
    [styled("bold", describeState(state)), state.paused || state.gone ? "" : sourcePiece(last?.source)],
    [styled("dim", facts.join(", "))],
    ...some(
      unready.map((it) => ["  ", describeRelated(it, object.namespace)]),
      "  ",
    ),
    ...section("Diagnoses", diagnoses.flatMap(diagnosisLines)),
    ...section(
      "Last runs",
      runs.flatMap((run) => runLines(run, now)),
    ),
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

function runLines({ summary, record, followedBy }: ToldRun, now: number): Line[] {
  const { id, object } = summary.run;
  const writes = (record?.writes ?? summary.writes)
    .filter(({ outcome, call }) => outcome !== "skipped" && call !== "event")
    .map((write) => {
      const words =
        "at" in write
          ? describeWrite(write, object.namespace)
          : describeWriteSummary(write, object.namespace);
      return ["    ", ...writeLine(write, words)];
    });
  return [
    [
      ...["  ", styled("cyan", id), styled("dim", `  ${describeAge(summary.time, now)}  `)],
      ...[outcomePiece(summary), sourcePiece(summary.source)],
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
