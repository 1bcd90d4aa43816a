import { expect, test } from "vitest";
import { judgeClusters } from "./clusters.ts";

const linear = (size) => ({
  heapBytes: 15e6 + size * 1e5,
  residentBytes: 80e6 + size * 3e5,
  sockets: 2 + size,
  cpuSeconds: 1 + size / 100,
  requests: 300 + size * 5,
  restCpuSeconds: size / 100,
  restRequests: 6,
});
const judge = (costOf, sizes = [1, 10, 25, 50]) =>
  judgeClusters(sizes.map((size) => ({ size, runs: [costOf(size)] })));

test("linear growth is met, whatever the first cluster costs", () => {
  const { rows, targets } = judge(linear);
  expect(rows.at(-1)).toMatchObject({ Clusters: "Each further", Heap: "0.1 MB", Sockets: "1" });
  expect(targets.map(({ met }) => met)).toEqual(Array(7).fill(true));
});

test("quadratic growth is missed, though a fixed cost dwarfs it", () => {
  const { targets } = judge((size) => ({ ...linear(size), heapBytes: 15e6 + size ** 2 * 100 }));
  expect(targets.filter(({ met }) => !met)).toMatchObject([
    { goal: expect.stringMatching(/^Heap/), measured: expect.stringMatching(/^2.88×/) },
  ]);
});

test("two sizes say nothing of growth", () => {
  expect(judge(linear, [1, 50]).targets).toEqual([]);
});
