// Whether the replica that is never killed keeps its memory and its handles flat.
import type { Violation } from "./checker.ts";
import type { Entry } from "./journal.ts";

/** The least that a replica held in the middle third of a run, and in the last. */
export interface Usage {
  readonly heap: readonly [number, number];
  readonly handles: readonly [number, number];
}

const HEAP_GROWTH = 1.1;
const MORE_HANDLES = 5;

/** A leader holds more than a standby, so floors are compared: a leak raises those too. */
export function usageOf(journal: readonly Entry[], process: string): Usage {
  const samples = journal.flatMap((entry) =>
    entry.what === "usage" && entry.process === process ? [entry] : [],
  );
  const third = Math.floor(samples.length / 3);
  const floors = (field: "heap" | "handles") => {
    const least = (part: typeof samples) => Math.min(...part.map((sample) => sample[field]));
    return [least(samples.slice(third, -third)), least(samples.slice(-third))] as const;
  };
  return { heap: floors("heap"), handles: floors("handles") };
}

/** Growth from the middle third to the last. The first is for warming up. */
export function checkUsage(usage: Usage | undefined): Violation[] {
  if (!usage) return [];
  const { heap, handles } = usage;
  return [
    ...(heap[1] > heap[0] * HEAP_GROWTH ? [`the heap grew from ${heap[0]} to ${heap[1]} bytes`] : []),
    ...(handles[1] > handles[0] + MORE_HANDLES
      ? [`the handles grew from ${handles[0]} to ${handles[1]}`]
      : []),
  ].map((detail) => ({ rule: "flat", detail }));
}
