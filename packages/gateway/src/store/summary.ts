import type { EntryBody, WriteSummary } from "@trimtab/protocol/messages";
import { CUT, formatPath, type OperatorEvent, type RecordedWrite } from "@trimtab/protocol/record";

const MOST_WRITES = 10;
const MOST_PATHS = 8;
const LONGEST_MESSAGE = 1000;

/** The entry of a run's end: enough for one row, and no values. */
export function summarize(
  event: Extract<OperatorEvent, { type: "run-ended" }>,
): EntryBody & { type: "run-ended" } {
  const { record, message } = event;
  const writes = record?.writes ?? [];
  const sent = writes.filter(({ outcome }) => outcome !== "skipped");
  return {
    type: "run-ended",
    run: event.run,
    handler: record?.handler ?? "reconcile",
    causes: record?.causes ?? [],
    attempt: record?.attempt ?? 1,
    queuedFor: record?.queuedFor ?? 0,
    started: record?.started ?? event.time - event.duration,
    duration: event.duration,
    outcome: event.outcome,
    reason: event.reason,
    message: message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}${CUT}` : message,
    source: record?.source,
    next: event.next,
    writes: sent.slice(0, MOST_WRITES).map(summarizeWrite),
    omittedWrites: Math.max(0, sent.length - MOST_WRITES) || undefined,
    skipped: writes.length - sent.length,
  };
}

function summarizeWrite(write: RecordedWrite): WriteSummary {
  const { call, verb, target, outcome, effect, source, changes, omitted = 0 } = write;
  const paths = changes?.slice(0, MOST_PATHS).map(({ path }) => formatPath(path));
  const omittedPaths = Math.max(0, (changes?.length ?? 0) - MOST_PATHS) + omitted || undefined;
  return { call, verb, target, outcome, effect, source, paths, omittedPaths };
}
