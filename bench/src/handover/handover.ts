import { type Benchmark, type Findings, median, runSizes } from "../benchmark.ts";
import { type Ending, type Handover, measureHandovers } from "./measure.ts";

const LEASE_SECONDS = 15;
const LIMITS: Record<Ending, number> = { SIGTERM: 1, SIGKILL: LEASE_SECONDS + 2 };

/** How long nobody serves an operator's objects when its leader goes. */
export const handover: Benchmark = {
  name: "handover",
  description:
    "A leader gets a signal just after it has renewed its 15 s Lease, and an object is edited at once.",
  async run({ sizes = [1000], runs = 1, log }) {
    return judgeHandovers(await runSizes({ sizes, runs, log }, measureHandovers));
  },
};

/** Times are medians, and the slowest run is judged. */
export function judgeHandovers(
  results: readonly { size: number; runs: readonly Record<Ending, Handover>[] }[],
): Findings {
  const summaries = results.flatMap(({ size, runs }) =>
    (["SIGTERM", "SIGKILL"] as const).map((ending) => {
      const served = runs.map((run) => run[ending].servedSeconds);
      const lease = median(runs.map((run) => run[ending].leaseSeconds));
      return { size, ending, lease, served: median(served), slowest: Math.max(...served) };
    }),
  );
  return {
    rows: summaries.map(({ size, ending, lease, served, slowest }) => ({
      Objects: `${size}`,
      Signal: ending,
      "Holds the Lease": seconds(lease),
      "Has served the edit": seconds(served),
      Slowest: seconds(slowest),
    })),
    targets: summaries.map(({ size, ending, slowest }) => ({
      goal: `an edit among ${size} objects is served in under ${LIMITS[ending]} s after ${ending}`,
      measured: seconds(slowest),
      met: slowest < LIMITS[ending],
    })),
  };
}

function seconds(value: number): string {
  return `${value.toFixed(2)} s`;
}
