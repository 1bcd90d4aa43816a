// From a controller's seconds to the bars of its charts.
import type { Sample } from "@trimtab/protocol";
import type { Lapse } from "../live/liveness.ts";

/** Five seconds of a chart. Its value is absent where it means nothing, as the duration of no run. */
export interface Bar {
  readonly time: number;
  readonly value: number | undefined;
  /** Set if nothing was counted, at a time when something may have happened unseen. */
  readonly isGap?: true;
}

/** One chart's data, oldest first. */
export interface Series {
  readonly bars: readonly Bar[];
  readonly current: number | undefined;
}

/** When the counts may be incomplete. */
export interface Coverage {
  readonly started?: number;
  readonly lapses?: readonly Lapse[];
  /** The time now, if nothing is being counted. */
  readonly downUntil?: number | undefined;
}

/** How many bars a chart has, each of five seconds. */
export const BARS = 60;
const SECONDS = 5;
const SPAN = SECONDS * 1000;

/** The four charts of a controller. */
export function seriesOf(
  samples: readonly Sample[],
  { started = 0, lapses = [], downUntil }: Coverage = {},
): Record<"rate" | "errors" | "duration" | "depth", Series> {
  // Bars begin at round times, or they would change shape as they move.
  const barOf = (time: number): number => time - (time % SPAN);
  const groups = new Map<number, Sample[]>();
  for (const sample of samples) {
    groups.set(barOf(sample.time), [...(groups.get(barOf(sample.time)) ?? []), sample]);
  }
  if (downUntil !== undefined) {
    const next = Math.max(barOf(downUntil) - BARS * SPAN, barOf(samples.at(-1)?.time ?? 0)) + SPAN;
    for (let time = next; time <= downUntil; time += SPAN) groups.set(time, []);
  }
  const isUnseen = (time: number): boolean =>
    time + SPAN <= started || lapses.some(({ from, to = Infinity }) => from < time + SPAN && time < to);
  const isGap = (time: number, group: readonly Sample[]): boolean =>
    group.length === 0 || (isUnseen(time) && group.every(({ runs, waiting }) => runs + waiting === 0));
  // The last second is not over.
  const recent = downUntil === undefined ? samples.slice(-SECONDS - 1, -1) : [];
  const isCurrent = recent.length > 0 && !(lapses.at(-1)?.to === undefined && lapses.length > 0);
  const series = (measure: (group: readonly Sample[]) => number | undefined): Series => ({
    bars: [...groups]
      .slice(-BARS)
      .map(([time, group]) =>
        isGap(time, group) ? { time, value: undefined, isGap: true } : { time, value: measure(group) },
      ),
    current: isCurrent ? measure(recent) : undefined,
  });
  const sum = (group: readonly Sample[], field: keyof Sample): number =>
    group.reduce((total, sample) => total + sample[field], 0);
  const duration = series((group) =>
    sum(group, "runs") > 0 ? sum(group, "totalDuration") / sum(group, "runs") : undefined,
  );
  const lastDuration = isCurrent ? duration.bars.findLast(({ value }) => value !== undefined) : undefined;
  return {
    rate: series((group) => sum(group, "runs") / group.length),
    errors: series((group) => sum(group, "errors") / group.length),
    duration: { ...duration, current: duration.current ?? lastDuration?.value },
    depth: series((group) => Math.max(...group.map(({ waiting }) => waiting))),
  };
}

/** The greatest value, if there is any. The current one is of other seconds than any bar, and may be above them all. */
export function peakOf({ bars, current }: Series): number | undefined {
  const values = [current, ...bars.map(({ value }) => value)].filter((value) => value !== undefined);
  return values.length > 0 ? Math.max(...values) : undefined;
}
