// History as a log. Only the first line of an entry begins with a time.
import type { Gap } from "../client/index.ts";
import type { Entry, RunEntry } from "../messages/index.ts";
import { type Crash, describeDelay, describeObject, type SubjectRef } from "../record/index.ts";
import { admissionLines } from "./admission.ts";
import { describeWriteSummary } from "./call.ts";
import { describeCauses } from "./cause.ts";
import { describeWatch, diagnosisTitle } from "./diagnosis.ts";
import { styled, type Line } from "./line.ts";
import { describeCrash } from "./outage.ts";
import { describeNextRun } from "./outcome.ts";
import { fieldsPiece, levelPiece, outcomePiece, sourcePiece, writeLine, type Place } from "./pieces.ts";
import { describeReplica } from "./replica.ts";
import { describeDeletion, describePause } from "./state.ts";

/** The entries that a log shows by default: all but the start of a run, which its end repeats. */
export const NEWS: readonly Entry["type"][] = [
  "operator",
  "replica",
  "run-ended",
  "log",
  "object",
  "admission",
  "conversion-failed",
  "watch",
  "diagnosis-began",
  "diagnosis-ended",
  "fault-began",
  "fault-ended",
];

const INDENT = " ".repeat("00:00:00.000 LEVEL ".length);
const OPERATOR = { started: "started", ready: "is ready", stopping: "is stopping", stopped: "stopped" };
const OBJECT = {
  seen: "Seen",
  deleting: "Being deleted",
  paused: "Paused",
  resumed: "Resumed",
  gone: "Gone",
};

/** The lines of one entry. */
export function entryLines(entry: Entry, place: Place): Line[] {
  const [first = [], ...rest] = bodyOf(entry, place);
  const stamp = [styled("dim", clockTime(entry.time)), " ", levelPiece(entry.level), " "];
  const pod = entry.pod === undefined ? "" : styled("dim", `[${entry.pod}] `);
  return [[...stamp, pod, ...first], ...rest.map((line) => [INDENT, ...line])];
}

/** The mark of entries that will never be seen. */
export function gapLine(gap: Gap): Line {
  const text =
    gap.reason === "evicted"
      ? `up to ${gap.missed} entries were dropped from the gateway's history before they could be shown`
      : gap.reason === "late"
        ? "it was reached late, so some of its earlier entries are not shown"
        : "the operator restarted without saying that it had stopped, so its last entries may be missing";
  return [styled("yellow", `--- Gap${gap.pod === undefined ? "" : ` in Pod ${gap.pod}`}: ${text} ---`)];
}

function bodyOf(entry: Entry, place: Place): Line[] {
  switch (entry.type) {
    case "operator":
      if (entry.crash) return [crashLine(entry.name, entry.crash, place)];
      return [[styled("bold", `Operator ${entry.name} ${OPERATOR[entry.state]}`)]];
    case "replica":
      return [[styled("bold", describeReplica(entry.replica))]];
    case "run-started":
      return [
        [...label(entry.run), `Running ${entry.handler}: `, describeCauses(entry.causes, entry.run.object)],
      ];
    case "run-ended":
      return runLines(entry, place);
    case "log":
      return [[...label(entry.run), entry.message, fieldsPiece(entry.fields)]];
    case "object":
      if (entry.deleting)
        return [[...label(entry), OBJECT.deleting, describeDeletion(entry.deleting, entry.time)]];
      return [[...label(entry), entry.pause ? `Paused${describePause(entry.pause)}` : OBJECT[entry.state]]];
    case "admission": {
      const [verdict = [], ...rest] = admissionLines(entry.admission, place);
      return [[describeObject(entry.admission.object), "  ", ...verdict], ...rest];
    }
    case "conversion-failed":
      return [[styled("red", entry.error.message), fieldsPiece({ webhook: entry.webhook })]];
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
      return [[entry.error.message, sourcePiece(entry.source, place)]];
    case "fault-ended":
      return [[`Recovered after ${describeDelay(entry.duration)}`, fieldsPiece({ fault: entry.fault })]];
    default:
      return [];
  }
}

function crashLine(operator: string, { error, run, source }: Crash, place: Place): Line {
  return [
    styled("red", `Operator ${operator} crashed: ${describeCrash({ error, run })}`),
    run ? styled("cyan", ` ${run.id}`) : "",
    sourcePiece(source, place),
  ];
}

function runLines(entry: RunEntry, place: Place): Line[] {
  const { run, writes, omittedWrites, next } = entry;
  return [
    [
      ...label(run),
      outcomePiece(entry),
      styled("dim", `  ${describeDelay(entry.duration)}`),
      sourcePiece(entry.source, place),
    ],
    ["why   ", describeCauses(entry.causes, run.object)],
    ...writes
      .filter(({ call }) => call !== "event")
      .map((write) => writeLine(write, describeWriteSummary(write, run.object.namespace), place)),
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
