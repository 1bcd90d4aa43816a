import { type Benchmark, type Findings, median, mergeFindings, runSizes } from "../benchmark.ts";
import { type Cost, type Measurement, measureShards, SHARDS } from "./measure.ts";

// "About a third", with the tolerance that the backlog has for growth.
const LARGEST_SHARE = 1.2 / SHARDS.length;

/** Whether shards divide memory as well as work. */
export const shards: Benchmark = {
  name: "shards",
  description:
    "One process works off a backlog, and then three shards do. Net is less a process with no objects.",
  async run({ sizes = [10_000], runs = 1, log }) {
    return judgeShards(await runSizes({ sizes, runs, log }, measureShards));
  },
};

/** Figures are medians. The costliest shard is judged, net of an idle process, which no sharding can divide. */
export function judgeShards(results: readonly { size: number; runs: readonly Measurement[] }[]): Findings {
  return mergeFindings(results.map(({ size, runs }) => judgeSize(size, runs)));
}

function judgeSize(size: number, runs: readonly Measurement[]): Findings {
  const typical = (name: string, pick: (run: Measurement) => Cost | undefined) => {
    const of = (field: keyof Cost) => median(runs.map((run) => pick(run)?.[field] ?? NaN));
    return { name, objects: of("objects"), cpuSeconds: of("cpuSeconds"), heapBytes: of("heapBytes") };
  };
  const idle = typical("Idle", (run) => run.idle);
  const whole = typical("One process", (run) => run.whole);
  const parts = SHARDS.map((shard, index) => typical(`Shard ${shard}`, (run) => run.shards[index]));

  const lone = runs.every((run) => run.lone) ? [typical("One shard, alone", (run) => run.lone)] : [];

  const rows = [idle, whole, ...parts, ...lone].map(({ name, objects, heapBytes, cpuSeconds }) => ({
    Process: name,
    Objects: `${objects}`,
    Heap: `${(heapBytes / 1e6).toFixed(1)} MB`,
    "Net heap": `${((heapBytes - idle.heapBytes) / 1e6).toFixed(1)} MB`,
    CPU: `${cpuSeconds.toFixed(1)} s`,
    "Net CPU": `${(cpuSeconds - idle.cpuSeconds).toFixed(1)} s`,
  }));
  const targets = (["heapBytes", "cpuSeconds"] as const).map((field) => {
    const most = Math.max(...parts.map((part) => part[field]));
    const net = (most - idle[field]) / (whole[field] - idle[field]);
    const cost = field === "heapBytes" ? "heap" : "CPU time";
    return {
      goal: `each shard of ${size} objects needs at most ${percent(LARGEST_SHARE)} of one process's net ${cost}`,
      measured: `${percent(net)} net, ${percent(most / whole[field])} gross`,
      met: net > 0 && net <= LARGEST_SHARE,
    };
  });
  return { rows, targets };
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
