import { type Benchmark, type Findings, median, mergeFindings } from "../benchmark.ts";
import { RATE } from "./load.ts";
import { type Latencies, measureWebhook } from "./measure.ts";

const MOST_MILLISECONDS = 5;
const WARM_UP = 5 * RATE;

/** How quickly a webhook answers. */
export const webhook: Benchmark = {
  name: "webhook",
  description: `A trivial validating handler and a bare node:https server, at ${RATE} reviews a second over TLS, after ${WARM_UP} to warm up. A size is a number of reviews.`,
  async run({ sizes = [20 * RATE], runs = 1, log }) {
    const findings: Findings[] = [];
    for (const size of sizes) {
      const trials: Latencies[] = [];
      for (let run = 1; run <= runs; run++) {
        log(`Run ${run} of ${runs}: ${size} reviews…`);
        trials.push(await measureWebhook(size, WARM_UP));
      }
      findings.push(judgeWebhook(size, trials));
    }
    return mergeFindings(findings);
  },
};

/** Takes each run's percentiles, and of those the medians. */
export function judgeWebhook(size: number, trials: readonly Latencies[]): Findings {
  const at = (side: keyof Latencies, percent: number) =>
    median(trials.map((trial) => percentile(trial[side], percent)));
  const shown = (side: keyof Latencies, percent: number) => `${at(side, percent).toFixed(2)} ms`;
  return {
    rows: (["operator", "bare"] as const).map((side) => ({
      Server: side === "bare" ? "node:https" : "Trimtab",
      Reviews: `${size}`,
      Median: shown(side, 50),
      "99th percentile": shown(side, 99),
      Slowest: shown(side, 100),
    })),
    targets: [
      {
        goal: `under ${MOST_MILLISECONDS} ms at the 99th percentile, at ${RATE} requests a second`,
        measured: `${shown("operator", 99)}, and the bare server ${shown("bare", 99)}`,
        met: at("operator", 99) < MOST_MILLISECONDS,
      },
    ],
  };
}

function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}
