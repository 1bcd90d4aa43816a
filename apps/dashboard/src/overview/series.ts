// From a controller's seconds to the bars of its charts.
import type { Sample } from "@trimtab/protocol";

/** One chart's data, oldest first. A value is absent where it means nothing, as the duration of no run. */
export interface Series {
  readonly bars: readonly { readonly time: number; readonly value: number | undefined }[];
  readonly current: number | undefined;
}

/** How many bars a chart has, each of five seconds. */
export const BARS = 60;
const SECONDS = 5;

/** The four charts of a controller. */
export function seriesOf(
  samples: readonly Sample[],
): Record<"rate" | "errors" | "duration" | "depth", Series> {
  // Bars begin at round times, or they would change shape as they move.
  const groups = new Map<number, Sample[]>();
  for (const sample of samples) {
    const time = sample.time - (sample.time % (SECONDS * 1000));
    groups.set(time, [...(groups.get(time) ?? []), sample]);
  }
  // The last second is not over.
  const recent = samples.slice(-SECONDS - 1, -1);
  const series = (measure: (group: readonly Sample[]) => number | undefined): Series => ({
    bars: [...groups].slice(-BARS).map(([time, group]) => ({ time, value: measure(group) })),
    current: recent.length > 0 ? measure(recent) : undefined,
  });
  const sum = (group: readonly Sample[], field: keyof Sample): number =>
    group.reduce((total, sample) => total + sample[field], 0);
  const duration = series((group) =>
    sum(group, "runs") > 0 ? sum(group, "totalDuration") / sum(group, "runs") : undefined,
  );
  return {
    rate: series((group) => sum(group, "runs") / group.length),
    errors: series((group) => sum(group, "errors") / group.length),
    duration: {
      ...duration,
      current: duration.current ?? duration.bars.findLast(({ value }) => value !== undefined)?.value,
    },
    depth: series((group) => Math.max(...group.map(({ waiting }) => waiting))),
  };
}
