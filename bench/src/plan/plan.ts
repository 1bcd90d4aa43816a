import { type Benchmark, type Findings, median, mergeFindings } from "../benchmark.ts";
import { type Measurement, measurePlans } from "./measure.ts";

const MOST_RESTARTS = 2;
// A page of a list has 500 objects, and a plan lists a few kinds.
const mostRequests = (size: number): number => 10 + size / 100;

/** What it costs to learn that an upgrade changes nothing. */
export const plan: Benchmark = {
  name: "plan",
  description: "`trimtab plan` of 10,000 objects that are up to date, beside a restart of their operator.",
  async run({ sizes = [10_000], runs = 3, log }) {
    const findings: Findings[] = [];
    for (const size of sizes) {
      log(`${size} objects…`);
      findings.push(judgePlans(size, await measurePlans(size, runs)));
    }
    return mergeFindings(findings);
  },
};

/** Compares the medians of the times, and takes the most requests of any plan. */
export function judgePlans(size: number, runs: readonly Measurement[]): Findings {
  const restart = median(runs.map(({ restartSeconds }) => restartSeconds));
  const planned = median(runs.map(({ planSeconds }) => planSeconds));
  const requests = Math.max(...runs.map(({ planRequests }) => planRequests));
  return {
    rows: [
      {
        Objects: `${size}`,
        Restart: `${restart.toFixed(1)} s`,
        Plan: `${planned.toFixed(1)} s`,
        "Requests of a plan": `${requests}`,
      },
    ],
    targets: [
      {
        goal: "a plan takes at most twice a restart's time",
        measured: `${(planned / restart).toFixed(2)} times`,
        met: planned <= restart * MOST_RESTARTS,
      },
      {
        goal: "a plan sends no request for each object",
        measured: `${requests} requests for ${size} objects`,
        met: requests <= mostRequests(size),
      },
    ],
  };
}
