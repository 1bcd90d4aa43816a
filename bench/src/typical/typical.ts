import { type Benchmark, type Findings, mergeFindings } from "../benchmark.ts";
import { runRounds } from "../comparison/rounds.ts";
import { judgeTypical } from "./judge.ts";
import { measureTypical } from "./measure.ts";

const REST_SECONDS = 60;

/** What most operators do. */
export const typical: Benchmark = {
  name: "typical",
  description:
    "Each object reads a Secret, and gets a Deployment, a Service and a ConfigMap, until all have rolled out. Then an upgrade changes nothing, and a minute passes.",
  async run(settings) {
    const findings: Findings[] = [];
    for (const size of settings.sizes ?? [500]) {
      for (const roundTrip of settings.delays) {
        const trial = { name: `typical-${size}-${roundTrip}ms`, workload: "typical" } as const;
        const results = await runRounds(trial, settings, (command, round) => {
          // It takes long and varies little, so it is measured once.
          const restSeconds = round === 0 && roundTrip === 0 ? REST_SECONDS : 0;
          return measureTypical(command, size, { roundTrip, restSeconds });
        });
        findings.push(judgeTypical({ size, roundTrip }, results));
      }
    }
    return mergeFindings(findings);
  },
};
