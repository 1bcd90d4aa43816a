// Folds retries in a log, where a line cannot be changed once it is printed: they are left out, and counted.
import { type Entry, type RunEntry, subjectKey } from "@trimtab/protocol/messages";
import { repeatsFailure } from "@trimtab/protocol/wording";

const MOST_OBJECTS = 1000;
const MOST_LINES = 100;
const COUNT_EVERY = 10;

/** How many retries of a run have been left out so far, and the last of them. */
export interface RetryCount {
  readonly type: "retries";
  readonly first: RunEntry;
  readonly last: RunEntry;
  readonly count: number;
}

interface Streak {
  /** The run that first failed. Absent while the object's last run is one that did not. */
  first?: RunEntry | undefined;
  /** The latest count, while it has not been told. */
  untold?: RetryCount | undefined;
  count: number;
  /** What `first` logged, and what the run in progress has. */
  said: ReadonlySet<string>;
  saying: Set<string>;
  /** Lines of the run in progress that only repeat those of `first`. */
  held: Entry[];
}

/** Passes a log's entries on, except the retries that repeat a failure, and the lines that those repeat. */
export class RetryFilter {
  readonly #streaks = new Map<string, Streak>();

  /** What to print for the next entries. */
  pass(entries: readonly Entry[]): (Entry | RetryCount)[] {
    return entries.flatMap((entry): (Entry | RetryCount)[] => {
      if (entry.type !== "log" && entry.type !== "run-ended") return [entry];
      if (!entry.run) return [entry];
      const key = subjectKey(entry.run);
      const streak = this.#streaks.get(key) ?? { count: 0, said: new Set(), saying: new Set(), held: [] };
      if (this.#streaks.size < MOST_OBJECTS) this.#streaks.set(key, streak);
      if (entry.type === "log") return passLine(streak, entry);
      if (entry.outcome !== "failed") this.#streaks.delete(key);
      return passRun(streak, entry);
    });
  }
}

function passLine(streak: Streak, entry: Entry & { type: "log" }): Entry[] {
  const text = JSON.stringify([entry.message, entry.fields]);
  if (streak.saying.size < MOST_LINES) streak.saying.add(text);
  if (!streak.said.has(text) || streak.held.length >= MOST_LINES) return [...streak.held.splice(0), entry];
  streak.held.push(entry);
  return [];
}

function passRun(streak: Streak, run: RunEntry): (Entry | RetryCount)[] {
  const { first, untold, saying } = streak;
  const held = streak.held.splice(0);
  streak.saying = new Set();
  if (!first || !repeatsFailure(run, first)) {
    Object.assign(streak, { first: run, said: saying, count: 0, untold: undefined });
    return [...(untold ? [untold] : []), ...held, run];
  }
  const count: RetryCount = { type: "retries", first, last: run, count: ++streak.count };
  const isDue = streak.count === 1 || streak.count % COUNT_EVERY === 0;
  streak.untold = isDue ? undefined : count;
  return isDue ? [count] : [];
}
