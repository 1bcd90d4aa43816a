import { type Findings, prefixed } from "../benchmark.ts";
import { atMost, inEveryRun, type Results, rowsOf } from "../comparison/rounds.ts";
import type { Measurement } from "./measure.ts";

const TABLES = [
  {
    "All ready": ["readySeconds", "s", 1],
    CPU: ["cpuSeconds", "s", 1],
    "Server's CPU": ["serverCpuSeconds", "s", 1],
    "Peak memory": ["peakMegabytes", "MB", 0],
    "Requests each": ["requestsEach", "", 2],
    "Writes each": ["writesEach", "", 2],
    "Refused each": ["refusedEach", "", 2],
    "Runs each": ["runsEach", "", 2],
    Lists: ["lists", "", 0],
    Watches: ["watches", "", 0],
  },
  {
    Upgrade: ["upgradeSeconds", "s", 2],
    CPU: ["upgradeCpuSeconds", "s", 2],
    "Server's CPU": ["upgradeServerCpuSeconds", "s", 2],
    "Peak memory": ["upgradePeakMegabytes", "MB", 0],
    "Requests each": ["upgradeRequestsEach", "", 2],
    Writes: ["upgradeWrites", "", 0],
    Lists: ["upgradeLists", "", 0],
  },
  {
    "Requests at rest": ["restRequests", "", 0],
    CPU: ["restCpuSeconds", "s", 2],
    "Server's CPU": ["restServerCpuSeconds", "s", 2],
  },
] as const;

// Trimtab's median may be at most so many times that of tuned controller-runtime.
const RATIOS = [
  ["all ready within 0.9× tuned controller-runtime's time", "readySeconds", 0.9],
  ["the API server's CPU time within 0.9× that for tuned controller-runtime", "serverCpuSeconds", 0.9],
  ["no more writes than tuned controller-runtime", "writesEach", 1],
] as const;

/** Sums up the trials of one size and delay, in a table each for the rollout, the upgrade and the rest. */
export function judgeTypical(
  { size, roundTrip }: { size: number; roundTrip: number },
  results: Results<Measurement>,
): Findings {
  const lead = { Objects: `${size}`, Delay: `${roundTrip} ms` };
  return {
    rows: TABLES.flatMap((columns) => rowsOf(results, lead, columns)),
    targets: prefixed(`${size}, ${lead.Delay}`, [
      ...RATIOS.flatMap(([goal, field, limit]) => atMost(results, { goal, field, limit, rival: "go-16" })),
      ...inEveryRun(results, { goal: "at most 6 requests for each object", field: "requestsEach", limit: 6 }),
      ...inEveryRun(results, {
        goal: "no request for an object in the upgrade",
        field: "upgradeRequestsEach",
        limit: 0,
      }),
    ]),
  };
}
