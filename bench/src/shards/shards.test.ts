import { expect, test } from "vitest";
import { judgeShards } from "./shards.ts";

const cost = (megabytes, cpuSeconds) => ({ objects: 1, heapBytes: megabytes * 1e6, cpuSeconds });

test("the costliest shard is judged, net of an idle process", () => {
  const run = { idle: cost(20, 1), whole: cost(120, 11), shards: [cost(53, 4), cost(55, 4), cost(53, 5.5)] };
  expect(judgeShards([{ size: 3, runs: [run] }]).targets).toMatchObject([
    { measured: "35% net, 46% gross", met: true },
    { measured: "45% net, 50% gross", met: false },
  ]);
});
