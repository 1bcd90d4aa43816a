// History as a log. Only the first line of an entry begins with a time.
import type { Entry, Gap, RunEntry } from "@trimtab/protocol";
import { describeDelay, describeObject, type SubjectRef } from "@trimtab/protocol/record";
import {
  describeCauses,
  describeNextRun,
  describeWatch,
  describeWriteSummary,
  diagnosisTitle,
} from "@trimtab/protocol/wording";
import { styled, type Line } from "../terminal/line.ts";
import { fieldsPiece, levelPiece, outcomePiece, sourcePiece, writeLine } from "./pieces.ts";

const INDENT = " ".repeat("00:00:00.000 LEVEL ".length);
const OPERATOR = { started: "started", ready: "is ready", stopping: "is stopping", stopped: "stopped" };
const OBJECT = { paused: "Paused", resumed: "Resumed", gone: "Gone" };

/** The lines of one entry. */
export function entryView(entry: Entry): Line[] {
  const [first = [], ...rest] = bodyOf(entry);
  const stamp = [styled("dim", clockTime(entry.time)), " ", levelPiece(entry.level), " "];
  return [[...stamp, ...first], ...rest.map((line) => [INDENT, ...line])];
}

/** The mark of entries that will never be seen. */
export function gapView(gap: Gap): Line {
  const text =
    gap.reason === "evicted"
      ? `up to ${gap.missed} entries were dropped from the gateway's history before they could be shown`
      : "the operator restarted without saying that it had stopped, so its last entries may be missing";
  return [styled("yellow", `--- Gap: ${text} ---`)];
}

function bodyOf(entry: Entry): Line[] {
  switch (entry.type) {
    case "operator":
      return [[styled("bold", `Operator ${entry.name} ${OPERATOR[entry.state]}`)]];
    case "run-started":
      return [
        [...label(entry.run), `Running ${entry.handler}: `, describeCauses(entry.causes, entry.run.object)],
      ];
    case "run-ended":
      return runLines(entry);
    case "log":
      return [[...label(entry.run), entry.message, fieldsPiece(entry.fields)]];
    case "object":
      return [[...label(entry), OBJECT[entry.state]]];
    case "watch":
      return [[describeWatch(entry.watch)]];
    case "diagnosis-began": {
      const { diagnosis } = entry;
      return [
        [...label(diagnosis.subject), styled("red", diagnosis.message)],
        ["Fix: ", diagnosis.fix],
      ];
    }
    case "diagnosis-ended":
      return [[...label(entry.diagnosis.subject), `${diagnosisTitle(entry.diagnosis)}: over`]];
    case "fault-began":
      return [[entry.error.message]];
    case "fault-ended":
      return [[`Recovered after ${describeDelay(entry.duration)}`, fieldsPiece({ fault: entry.fault })]];
    default:
      return [];
  }
}

function runLines(entry: RunEntry): Line[] {
  const { run, writes, omittedWrites, next } = entry;
  return [
    [
      ...label(run),
      outcomePiece(entry),
      styled("dim", `  ${describeDelay(entry.duration)}`),
      sourcePiece(entry.source),
    ],
    ["why   ", describeCauses(entry.causes, run.object)],
    ...writes
      .filter(({ call }) => call !== "event")
      .map((write) => writeLine(write, describeWriteSummary(write, run.object.namespace))),
    ...(omittedWrites ? [[`did   ${omittedWrites} more`]] : []),
    ...(next && next.cause !== "resync" ? [["next  ", describeNextRun(next)]] : []),
  ];
}

function label(subject: (SubjectRef & { readonly id?: string }) | undefined): Line {
  if (!subject) return [];
  return [describeObject(subject.object), subject.id ? styled("cyan", ` ${subject.id}`) : "", "  "];
}

function clockTime(time: number): string {
  const date = new Date(time);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, "0")}`;
}
