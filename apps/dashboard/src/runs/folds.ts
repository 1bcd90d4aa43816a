// Retries that only repeat a failure are listed with the run that first failed. No I/O.
import type { RunEntry } from "@trimtab/protocol";
import { foldRetries } from "@trimtab/protocol/wording";
import type { FeedRow } from "../live/feed.ts";
import type { ShownRow } from "../parts/feed-table.tsx";

/** The rows without those retries. They follow the row of a fold that was opened, or that has the selected run. */
export function foldRows(
  rows: readonly FeedRow<RunEntry>[],
  opened: ReadonlyMap<string, boolean>,
  selected: string | undefined,
): readonly ShownRow<RunEntry>[] {
  const runs = rows.flatMap((row) => ("entry" in row ? [row.entry] : [])).reverse();
  const folds = foldRetries(runs).filter(({ retries }) => retries.length > 0);
  if (folds.length === 0) return rows;
  const retriesOf = new Map(folds.map(({ first, retries }) => [first, retries]));
  const folded = new Set(folds.flatMap(({ retries }) => retries));
  return rows.flatMap((row): ShownRow<RunEntry>[] => {
    if (!("entry" in row)) return [row];
    const repeats = retriesOf.get(row.entry);
    if (!repeats) return folded.has(row.entry) ? [] : [row];
    const isOpen = opened.get(row.key) ?? repeats.some(({ run }) => run.id === selected);
    const below = (isOpen ? repeats.toReversed() : []).map((entry) => {
      return { key: entry.run.id, time: entry.time, seq: entry.seq, entry, isRepeat: true };
    });
    return [{ ...row, repeats, isOpen }, ...below];
  });
}
