// One run, whole.
import { describeDelay, describeObject, type RecordedWrite, type RunRecord } from "@trimtab/protocol/record";
import {
  describeCause,
  describeNextRun,
  describeRead,
  describeWriteAction,
  fieldsPiece,
  levelPiece,
  outcomePiece,
  sourcePiece,
} from "@trimtab/protocol/wording";
import { diffOfWrite } from "@trimtab/protocol/yaml-diff";
import { quoted, styled, type Line } from "../terminal/output.ts";
import { diffLine, fromHere, section } from "./pieces.ts";

/** Why a run happened, what it read, wrote and said, and how it ended. `context` is that of the diffs. */
export function recordView(record: RunRecord, context: number): Line[] {
  const { run, omitted = {}, error } = record;
  const { namespace } = run.object;
  const leftOut = (count = 0): Line[] =>
    count > 0 ? [["  ", styled("dim", `… and ${count} more, which the record left out`)]] : [];
  const facts = [
    `${record.handler} of controller ${run.controller}`,
    ...(record.attempt > 1 ? [`attempt ${record.attempt}`] : []),
    `queued for ${describeDelay(record.queuedFor)}`,
    `ran for ${describeDelay(record.duration)}`,
  ];
  return [
    [
      styled("bold", `Run ${run.id} of ${describeObject(run.object)}`),
      "  ",
      styled("dim", dateOf(record.started)),
    ],
    [styled("dim", facts.join(", "))],
    ...section(
      "Why it ran",
      record.causes.map((cause) => ["  ", describeCause(cause, run.object)]),
    ),
    ...section("What it read", [
      ...record.reads.map((read) => [
        "  ",
        describeRead(read, namespace),
        sourcePiece(read.source, fromHere),
      ]),
      ...leftOut(omitted.reads),
    ]),
    ...section("What it wrote", [
      ...record.writes.flatMap((write) => writeLines(write, namespace, context)),
      ...leftOut(omitted.writes),
    ]),
    ...section("What it said", [
      ...record.logs.map(({ level, message, fields, source }) => {
        return ["  ", levelPiece(level), " ", message, fieldsPiece(fields), sourcePiece(source, fromHere)];
      }),
      ...leftOut(omitted.logs),
      ...record.events.map(({ type, reason, message }) => [`  Event ${type} ${reason}: `, message]),
    ]),
    ...section("How it ended", [
      ["  ", outcomePiece(record), sourcePiece(record.source, fromHere)],
      ...(error?.stack ? quoted(error.stack, "    ") : []),
      ...(record.next ? [[`  ${describeNextRun(record.next)}`]] : []),
    ]),
  ];
}

function writeLines(write: RecordedWrite, namespace: string | undefined, context: number): Line[] {
  const action = describeWriteAction(write, namespace);
  if (write.outcome === "skipped")
    return [["  ", styled("dim", action), sourcePiece(write.source, fromHere)]];
  const heading = [
    "  ",
    write.outcome === "written" ? action : styled("red", action),
    sourcePiece(write.source, fromHere),
  ];
  // An Event is told among what the run said, and a deleted object's text is seldom what the reader came for.
  const brief = context !== Infinity && (write.call === "event" || write.effect === "deleted");
  return [heading, ...(brief ? [] : diffOfWrite(write, { context }).map((line) => ["    ", diffLine(line)]))];
}

function dateOf(time: number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "" : date.toISOString();
}
