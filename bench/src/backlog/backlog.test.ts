import { expect, test } from "vitest";
import { chartOf } from "./chart.ts";
import { judgeBacklog } from "./judge.ts";
import type { Measurement } from "./measure.ts";

function run(size: number, changes: Partial<Measurement> = {}): Measurement {
  return {
    convergeSeconds: size / 100,
    cpuSeconds: size / 1000,
    peakMegabytes: 200,
    requestsEach: 2,
    writesEach: 2,
    refusedEach: 0,
    busyEditMilliseconds: 50,
    restEditMilliseconds: 10,
    restartSeconds: 1,
    restartPeakMegabytes: 200,
    restartWrites: 0,
    ...changes,
  };
}

function missedBy(all): string[] {
  return judgeBacklog(all)
    .targets.filter(({ met }) => !met)
    .map(({ goal }) => goal);
}

test.each([
  [{}, []],
  [{ writesEach: 2.0001 }, ["10,000: two writes for each object"]],
  [{ restartWrites: 1 }, ["10,000: no write after a restart"]],
  [{ restartPeakMegabytes: 301 }, ["10,000: under 300 MB"]],
  [{ busyEditMilliseconds: 101 }, ["10,000: an edit in the backlog within 10× its time at rest"]],
  [{ cpuSeconds: 11.1 }, ["10.0× the objects in at most 11.0× the CPU time"]],
  [{ convergeSeconds: 111 }, ["10.0× the objects in at most 11.0× the time"]],
])("a large run with %o misses %o", (changes, missed) => {
  expect(
    missedBy([
      { size: 1000, results: { trimtab: [run(1000)] } },
      { size: 10_000, results: { trimtab: [run(10_000, changes)] } },
    ]),
  ).toEqual(missed);
});

test.each([
  ["floor", "convergeSeconds", 10 / 1.1],
  ["go-16", "convergeSeconds", 10 / 1.1],
  ["go", "convergeSeconds", 17],
  ["dot-i", "convergeSeconds", 70],
  ["kopf", "convergeSeconds", 10],
  ["floor", "cpuSeconds", 1 / 1.4],
  ["floor", "peakMegabytes", 200 / 1.3],
  ["floor", "restEditMilliseconds", 10 / 1.2],
  ["floor", "restartSeconds", 1 / 1.5],
])("a target is missed once %s has a %s below %d", (rival, field, limit) => {
  const against = (value) => [
    { size: 1000, results: { trimtab: [run(1000)], [rival]: [run(1000, { [field]: value })] } },
  ];
  expect(missedBy(against(limit * 1.01))).toEqual([]);
  expect(missedBy(against(limit * 0.99))).toHaveLength(1);
});

const THREE_RUNS = [5, 9, 4].map((convergeSeconds) => run(1000, { convergeSeconds }));

test("a cell gives the median and the spread, and one bad run is enough to miss a count of writes", () => {
  const trimtab = [...THREE_RUNS.slice(1), { ...THREE_RUNS[0], restartWrites: 3 }];
  const all = [{ size: 1000, results: { trimtab } }];
  expect(judgeBacklog(all).rows).toMatchObject([{ Runs: "3", Converge: "5.0 s (4.0–9.0)", CPU: "1.0 s" }]);
  expect(missedBy(all)).toEqual(["1,000: no write after a restart"]);
});

test("the chart's bars are in proportion to the medians", () => {
  const chart = chartOf([
    { size: 1000, results: { trimtab: THREE_RUNS, kopf: [run(1000, { convergeSeconds: 20 })] } },
  ]);
  const [ours, theirs] = [...chart.matchAll(/<rect x.* width="([\d.]+)"/g)].map((match) => Number(match[1]));
  expect(theirs / ours).toBe(4);
});
