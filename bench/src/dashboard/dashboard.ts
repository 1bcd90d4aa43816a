import { type Benchmark, type Findings, median, type Target } from "../benchmark.ts";
import { type Figures, measureDashboard } from "./measure.ts";

const TRIAL = { rate: 500, period: 7000, rounds: 4 };
// How far the heap may rise after the first round, and still have stopped growing.
const MOST_GROWTH = 0.1;

/** Whether the dashboard keeps up with a large and busy operator. */
export const dashboard: Benchmark = {
  name: "dashboard",
  description:
    "Chromium watches each view, while generated events go through a real gateway at 500 runs a second.",
  async run({ sizes = [10_000], runs, log }) {
    const findings: Findings[] = [];
    for (const objects of sizes) {
      const trials: Figures[] = [];
      for (let run = 1; run <= runs; run++) {
        log(`Run ${run} of ${runs}: ${objects} objects, for two minutes…`);
        trials.push(await measureDashboard({ ...TRIAL, objects }));
      }
      findings.push(judgeDashboard(objects, trials));
    }
    return {
      rows: findings.flatMap(({ rows }) => rows),
      targets: findings.flatMap(({ targets }) => targets),
    };
  },
};

/** Holds the median of each figure against its target. */
export function judgeDashboard(objects: number, trials: readonly Figures[]): Findings {
  const middle = (pick: (figures: Figures) => number) => median(trials.map(pick));
  const rate = middle((it) => it.rate);
  const first = middle((it) => it.firstContent);
  const task = middle((it) => it.longestTask);
  const slowestRow = middle((it) => Math.max(...it.rowDelays));
  const kilobytes = middle((it) => it.loadBytes) / 1000;
  const heap = (trials[0]?.heapBytes ?? []).map((_, round) => middle((it) => it.heapBytes[round] ?? NaN));
  const row = {
    Objects: `${objects}`,
    "Runs a second": rate.toFixed(0),
    "First content": milliseconds(first),
    "All objects": milliseconds(middle((it) => it.allContent)),
    "Longest task": task > 0 ? milliseconds(task) : "under 50 ms",
    Heap: `${heap.map((bytes) => (bytes / 1e6).toFixed(1)).join(", ")} MB`,
    "Run to row": milliseconds(middle((it) => median(it.rowDelays))),
    "First load": `${kilobytes.toFixed(0)} KB`,
  };
  const isFlat = Math.max(...heap) <= (heap[0] ?? NaN) * (1 + MOST_GROWTH);
  const targets: Target[] = [
    {
      goal: `a load of ${TRIAL.rate} runs a second`,
      measured: row["Runs a second"],
      met: rate >= TRIAL.rate * 0.99,
    },
    { goal: "first content within 1 s", measured: row["First content"], met: first <= 1000 },
    { goal: "no task over 100 ms in steady state", measured: row["Longest task"], met: task <= 100 },
    { goal: "a heap that stops growing", measured: row.Heap, met: isFlat },
    {
      goal: "each row within 100 ms of its run, at rest",
      measured: milliseconds(slowestRow),
      met: slowestRow < 100,
    },
    { goal: "a first load under 250 KB", measured: row["First load"], met: kilobytes < 250 },
  ];
  return { rows: [row], targets };
}

function milliseconds(time: number): string {
  return `${time.toFixed(0)} ms`;
}
