import { type Benchmark, type Findings, median, type Target } from "../benchmark.ts";
import { type Measurement, measureBacklog } from "./measure.ts";

const MEGABYTE = 1e6;
const MEMORY_TARGET = 300 * MEGABYTE;
const MEMORY_TARGET_SIZE = 10_000;
// How far cost may outgrow size and still be "about" in proportion.
const GROWTH_TOLERANCE = 1.2;

/** How an operator copes with many objects that are all new when it starts. */
export const backlog: Benchmark = {
  name: "backlog",
  description:
    "An operator starts on a backlog. Each object gets a ConfigMap of 500 bytes, and then its status.",
  async run({ sizes = [1000, 10_000], runs, log }) {
    const results = sizes.toSorted((a, b) => a - b).map((size) => ({ size, runs: [] as Measurement[] }));
    // Sizes take turns, so that a slow spell of the machine falls on all of them.
    for (let run = 1; run <= runs; run++) {
      for (const result of results) {
        log(`Run ${run} of ${runs}: ${result.size} objects…`);
        result.runs.push(await measureBacklog(result.size));
      }
    }
    return judgeBacklog(results);
  },
};

/** Sums up the runs of each size, smallest first. Times are medians. Writes and memory are the worst seen. */
export function judgeBacklog(results: readonly { size: number; runs: readonly Measurement[] }[]): Findings {
  const summaries = results.map(({ size, runs }) => {
    const all = (field: keyof Measurement) => runs.map((run) => run[field]);
    return {
      size,
      converge: median(all("convergeSeconds")),
      cpu: median(all("cpuSeconds")),
      restart: median(all("restartSeconds")),
      rss: Math.max(...all("peakRssBytes")),
      restartRss: Math.max(...all("restartPeakRssBytes")),
      writes: Math.max(...all("writes")),
      restartWrites: Math.max(...all("restartWrites")),
    };
  });

  const targets: Target[] = summaries.flatMap(({ size, writes, restartWrites }) => [
    { goal: `two writes for each of ${size} objects`, measured: `${writes}`, met: writes === 2 * size },
    { goal: `no write after a restart on ${size}`, measured: `${restartWrites}`, met: restartWrites === 0 },
  ]);
  for (const { rss, restartRss } of summaries.filter(({ size }) => size === MEMORY_TARGET_SIZE)) {
    const peak = Math.max(rss, restartRss);
    const goal = `${MEMORY_TARGET_SIZE} objects in under ${megabytes(MEMORY_TARGET)}`;
    targets.push({ goal, measured: megabytes(peak), met: peak < MEMORY_TARGET });
  }
  const [small, large] = [summaries[0], summaries.at(-1)];
  if (small && large && small.size < large.size) {
    const growth = large.size / small.size;
    for (const [cost, label] of [
      ["converge", "time"],
      ["cpu", "CPU time"],
    ] as const) {
      const ratio = large[cost] / small[cost];
      const goal = `${times(growth)} the objects in at most ${times(growth * GROWTH_TOLERANCE)} the ${label}`;
      targets.push({ goal, measured: times(ratio), met: ratio <= growth * GROWTH_TOLERANCE });
    }
  }

  const rows = summaries.map((summary) => ({
    Objects: `${summary.size}`,
    Converge: `${summary.converge.toFixed(1)} s`,
    CPU: `${summary.cpu.toFixed(1)} s`,
    "Peak RSS": megabytes(summary.rss),
    "Writes each": (summary.writes / summary.size).toFixed(2),
    Restart: `${summary.restart.toFixed(1)} s`,
    "Restart RSS": megabytes(summary.restartRss),
    "Restart writes": `${summary.restartWrites}`,
  }));
  return { rows, targets };
}

function megabytes(bytes: number): string {
  return `${Math.round(bytes / MEGABYTE)} MB`;
}

function times(ratio: number): string {
  return `${ratio.toFixed(1)}×`;
}
