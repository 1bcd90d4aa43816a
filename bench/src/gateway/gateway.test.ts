import { expect, test } from "vitest";
import { judgeGateway } from "./gateway.ts";
import { measureGateway } from "./measure.ts";

test.each([
  [[2.2, 9, 2.1], [40, 60, 61, 60], []],
  [[2.26, 2.26, 2], [40, 60, 61, 60], ["at most 12% more CPU time on 1000 objects"]],
  [[2, 2, 2], [40, 60, 62, 64], ["memory flat over 100000 runs"]],
  [[2, 2, 2], [], ["memory flat over 100000 runs"]],
])("CPU times of %j against 2 s, and memory of %j, miss %j", (watched, memory, missed) => {
  const { targets } = judgeGateway([{ size: 1000, plain: [2, 2, 2], watched }], memory);
  expect(targets.filter(({ met }) => !met).map(({ goal }) => goal)).toEqual(missed);
});

test("the built gateway is followed from another process, and memory is sampled ten times", async () => {
  expect((await measureGateway({ objects: 5, runs: 100, watched: true })).retainedBytes).toHaveLength(10);
}, 120_000);
