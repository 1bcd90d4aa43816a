import { expect, test } from "vitest";
import { judgeDashboard } from "./dashboard.ts";

const good = {
  firstContent: 500,
  allContent: 900,
  loadBytes: 240_000,
  longestTask: 0,
  heapBytes: [
    [10, 10, 10],
    [15, 21, 20],
  ],
  rowDelays: [20, 30],
  rate: 499,
};

test.each([
  [{}, []],
  [{ rate: 400 }, ["a load of 500 runs a second"]],
  [{ firstContent: 1001 }, ["first content within 1 s"]],
  [{ longestTask: 101 }, ["no task over 100 ms in steady state"]],
  [
    {
      heapBytes: [
        [30, 30, 30],
        [20, 23, 26],
      ],
    },
    ["a heap that stops growing"],
  ],
  [{ rowDelays: [20, 20, 120] }, ["each row within 100 ms of its run, at rest"]],
  [{ loadBytes: 250_000 }, ["a first load under 250 KB"]],
])("%j misses %j", (figures, missed) => {
  const { targets } = judgeDashboard(10, [{ ...good, ...figures }]);
  expect(targets.filter(({ met }) => !met).map(({ goal }) => goal)).toEqual(missed);
});
