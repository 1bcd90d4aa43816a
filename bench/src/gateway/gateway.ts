import { type Benchmark, type Findings, median } from "../benchmark.ts";
import { measureGateway } from "./measure.ts";

const MOST_OVERHEAD = 0.12;
const LONG_RUN = { objects: 100, runs: 100_000 };
// How far memory may rise, once history is full, and still be flat.
const MOST_GROWTH = 0.05;
// Memory is sampled after each tenth of the runs. History is full by this sample.
const FULL = 1;

/** The operator's CPU seconds on one size of backlog, for each run. */
export interface Comparison {
  readonly size: number;
  readonly plain: readonly number[];
  readonly watched: readonly number[];
}

/** What it costs an operator to be watched. */
export const gateway: Benchmark = {
  name: "gateway",
  description:
    "The backlog, with no gateway and with one whose client follows everything. Then 100 objects run 100,000 times.",
  async run({ sizes = [1000], runs = 1, log }) {
    const comparisons = sizes.map((size) => ({ size, plain: [] as number[], watched: [] as number[] }));
    for (let run = 1; run <= runs; run++) {
      for (const comparison of comparisons) {
        // They take turns to go first, so that a slow spell of the machine falls on both.
        for (const watched of run % 2 ? [false, true] : [true, false]) {
          const { cpuSeconds } = await measureGateway({ objects: comparison.size, watched });
          const side = watched ? "watched" : "plain";
          log(`Run ${run} of ${runs}: ${comparison.size} objects, ${side}: ${cpuSeconds.toFixed(2)} s`);
          comparison[side].push(cpuSeconds);
        }
      }
    }
    log(`${LONG_RUN.runs} runs…`);
    const { retainedBytes } = await measureGateway({ ...LONG_RUN, watched: true });
    return judgeGateway(comparisons, retainedBytes);
  },
};

/** Compares the medians of CPU time, and the later samples of memory with the first of a full history. */
export function judgeGateway(comparisons: readonly Comparison[], retainedBytes: readonly number[]): Findings {
  const costs = comparisons.map(({ size, plain, watched }) => {
    return {
      size,
      plain: median(plain),
      watched: median(watched),
      added: median(watched) / median(plain) - 1,
    };
  });
  const full = retainedBytes[FULL] ?? NaN;
  const peak = Math.max(...retainedBytes.slice(FULL));
  return {
    rows: costs.map(({ size, plain, watched, added }) => ({
      Objects: `${size}`,
      CPU: `${plain.toFixed(2)} s`,
      "CPU, watched": `${watched.toFixed(2)} s`,
      Added: percent(added),
    })),
    targets: [
      ...costs.map(({ size, added }) => ({
        goal: `at most ${percent(MOST_OVERHEAD)} more CPU time on ${size} objects`,
        measured: percent(added),
        met: added <= MOST_OVERHEAD,
      })),
      {
        goal: `memory flat over ${LONG_RUN.runs} runs`,
        measured: `${retainedBytes.map((bytes) => (bytes / 1e6).toFixed(1)).join(", ")} MB`,
        met: peak <= full * (1 + MOST_GROWTH),
      },
    ],
  };
}

function percent(share: number): string {
  return `${Math.round(share * 1000) / 10}%`;
}
