import { type Benchmark, type Findings, median, type Target, mergeFindings } from "../benchmark.ts";
import { type Figures, measureDashboard } from "./measure.ts";

const TRIAL = { rate: 500, period: 3500, periods: 12 };
// How far the heap may rise in the last third of a view's time, and still have stopped growing.
const MOST_GROWTH = 0.1;

/** Whether the dashboard keeps up with a large and busy operator. */
export const dashboard: Benchmark = {
  name: "dashboard",
  description:
    "Chromium watches each view, while generated events go through a real gateway at 500 runs a second.",
  async run({ sizes = [10_000], runs = 1, log }) {
    const findings: Findings[] = [];
    for (const objects of sizes) {
      const trials: Figures[] = [];
      for (let run = 1; run <= runs; run++) {
        log(`Run ${run} of ${runs}: ${objects} objects, for four minutes…`);
        const figures = await measureDashboard({ ...TRIAL, objects });
        for (const view of figures.heapBytes)
          log(`  Heap of a view: ${view.map((bytes) => (bytes / 1e6).toFixed(1)).join(", ")} MB`);
        trials.push(figures);
      }
      findings.push(judgeDashboard(objects, trials));
    }
    return mergeFindings(findings);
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
  const heap = middle((it) => Math.max(...it.heapBytes.flat()));
  const growth = middle((it) => Math.max(...it.heapBytes.map(growthOf)));
  const row = {
    Objects: `${objects}`,
    "Runs a second": rate.toFixed(0),
    "First content": milliseconds(first),
    "All objects": milliseconds(middle((it) => it.allContent)),
    "Longest task": task > 0 ? milliseconds(task) : "under 50 ms",
    Heap: `${(heap / 1e6).toFixed(1)} MB`,
    "Heap growth": `${(growth * 100).toFixed(1)}%`,
    "Run to row": milliseconds(middle((it) => median(it.rowDelays))),
    "First load": `${kilobytes.toFixed(0)} KB`,
  };
  const targets: Target[] = [
    {
      goal: `a load of ${TRIAL.rate} runs a second`,
      measured: row["Runs a second"],
      met: rate >= TRIAL.rate * 0.99,
    },
    { goal: "first content within 1 s", measured: row["First content"], met: first <= 1000 },
    { goal: "no task over 100 ms in steady state", measured: row["Longest task"], met: task <= 100 },
    { goal: "a heap that stops growing", measured: row["Heap growth"], met: growth <= MOST_GROWTH },
    {
      goal: "each row within 100 ms of its run, at rest",
      measured: milliseconds(slowestRow),
      met: slowestRow < 100,
    },
    { goal: "a first load under 250 KB", measured: row["First load"], met: kilobytes < 250 },
  ];
  return { rows: [row], targets };
}

// In the first third lists fill, and each object's row is replaced for the first time.
function growthOf(samples: readonly number[]): number {
  const third = Math.floor(samples.length / 3);
  return median(samples.slice(-third)) / median(samples.slice(third, -third)) - 1;
}

function milliseconds(time: number): string {
  return `${time.toFixed(0)} ms`;
}
