// Retries that only repeat a failure, as one row with the run that first failed.
import { type RunEntry, subjectKey } from "../messages/index.ts";
import { describeAge } from "./phrases.ts";

/** A run, and the retries after it that failed in the same way, oldest first. */
export interface FoldedRun {
  readonly first: RunEntry;
  readonly retries: readonly RunEntry[];
}

const WORD = /[\w.:-]+/g;

// An id, an address, a time or a duration differs at each retry. A short number, such as a status code, is news.
function isIncidental(word: string): boolean {
  return /\d/.test(word) && !/^\d{1,3}[.:]?$/.test(word);
}

/** Whether a run was only a retry of the object's run before it, and failed as that did. */
export function repeatsFailure(run: RunEntry, before: RunEntry): boolean {
  const failure = ({ outcome, reason, message, source }: RunEntry) =>
    JSON.stringify([
      outcome,
      reason,
      message.replace(WORD, (word) => (isIncidental(word) ? "" : word)),
      source,
    ]);
  return (
    run.outcome === "failed" &&
    run.attempt > 1 &&
    run.causes.every(({ type }) => type === "retry") &&
    failure(run) === failure(before)
  );
}

/** Folds the runs of any objects, given oldest first. The result is in the order of the first runs. */
export function foldRetries(runs: readonly RunEntry[]): FoldedRun[] {
  const folded: { first: RunEntry; retries: RunEntry[] }[] = [];
  const latest = new Map<string, (typeof folded)[number]>();
  for (const run of runs) {
    const fold = latest.get(subjectKey(run.run));
    if (fold && repeatsFailure(run, fold.first)) fold.retries.push(run);
    else {
      const own = { first: run, retries: [] };
      folded.push(own);
      latest.set(subjectKey(run.run), own);
    }
  }
  return folded;
}

/** `14 retries failed in the same way, the last 5 s ago`, or nothing if there were none. */
export function describeRetries({ first, retries }: FoldedRun, now: number): string | undefined {
  const last = retries.at(-1);
  if (!last) return undefined;
  // History may have evicted some.
  const count = Math.max(retries.length, last.attempt - first.attempt);
  const when = describeAge(last.time, now) + (last.message === first.message ? "" : `: ${last.message}`);
  if (count === 1) return `1 retry failed in the same way, ${when}`;
  return `${count} retries failed in the same way, the last ${when}`;
}
