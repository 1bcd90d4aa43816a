// How a run ended, and what follows it.
import type { NextRun, RunRecord } from "../record/index.ts";
import { describeSpan } from "./phrases.ts";

/** What is said of a run's end, wherever it is told. */
export type Ending = Pick<RunRecord, "outcome" | "reason" | "message">;

/** `Ready`, `Waiting (SecretMissing): Secret tls does not exist`. */
export function describeOutcome({ outcome, reason, message }: Ending): string {
  const detail = message ? `: ${message}` : "";
  switch (outcome) {
    case "ready":
      return "Ready";
    case "finalized":
      return "Finalized";
    case "waiting":
      return `Waiting (${reason})${detail}`;
    case "stalled":
      return `Stalled (${reason})${detail}`;
    case "failed":
      return `Failed${detail}`;
    case "conflict":
      return `Lost a race with another writer${detail}`;
    case "cancelled":
      return `Cancelled${detail}`;
    default:
      return `${String(outcome satisfies never)}${detail}`;
  }
}

const NEXT = { retry: "A retry", timer: "Its timer goes off", resync: "A resync" };

/** `A retry in 4 s`. `elapsed` is the time since the run ended. */
export function describeNextRun({ cause, delay }: NextRun, elapsed = 0): string {
  const left = delay - elapsed;
  return `${NEXT[cause]} ${left > 0 ? `in ${describeSpan(left)}` : "any moment now"}`;
}
