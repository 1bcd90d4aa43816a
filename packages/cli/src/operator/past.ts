// The entries that `trimtab logs` begins with, where retries that only repeat a failure are one row with it.
import {
  type Entry,
  type EntryFilter,
  type OperatorClient,
  placeBefore,
  type RunEntry,
} from "@trimtab/protocol";
import { describeRetries, entryLines, foldRetries, type Line, type Place } from "@trimtab/protocol/wording";

const HISTORY_SEARCHED = 1000;
const INDENT = " ".repeat("00:00:00.000 LEVEL ".length);

/** The runs before `past`, if it has retries, since the run that first failed may be among those. */
export async function runsBefore(
  client: OperatorClient,
  filter: EntryFilter,
  past: readonly Entry[],
): Promise<RunEntry[]> {
  if (!runsIn(past).some(({ outcome, attempt }) => outcome === "failed" && attempt > 1)) return [];
  const { entries } = await client.ask("history", {
    filter: { ...filter, types: ["run-ended"], outcomes: ["failed"] },
    before: placeBefore(past),
    limit: HISTORY_SEARCHED,
  });
  // A replica with no entry in the past has no place in it, and answers with its newest.
  return runsIn(entries).filter(({ time }) => time <= (past[0]?.time ?? 0));
}

/** The lines of `past`. A run of `before` comes first if it began a failure that is retried there. */
export function pastLines(
  past: readonly Entry[],
  before: readonly RunEntry[],
  place: Place,
  now: number,
): Line[] {
  const shown = new Set(past);
  const folds = foldRetries([...before, ...runsIn(past)]).filter(({ retries }) =>
    retries.some((it) => shown.has(it)),
  );
  const repeats = new Map<Entry, string | undefined>(
    folds.map((fold) => [fold.first, describeRetries(fold, now)]),
  );
  const folded = new Set(folds.flatMap(({ retries }) => retries.map(({ run }) => run.id)));
  const isFolded = (entry: Entry) => "run" in entry && entry.run !== undefined && folded.has(entry.run.id);
  return [...before.filter((run) => repeats.has(run)), ...past.filter((entry) => !isFolded(entry))].flatMap(
    (entry) => {
      const words = repeats.get(entry);
      if (!words || entry.type !== "run-ended") return entryLines(entry, place);
      return [...entryLines({ ...entry, next: undefined }, place), [INDENT, "then  ", words]];
    },
  );
}

function runsIn(entries: readonly Entry[]): RunEntry[] {
  return entries.filter((entry) => entry.type === "run-ended");
}
