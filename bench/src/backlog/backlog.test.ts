import { expect, test } from "vitest";
import { judgeBacklog } from "./judge.ts";
import type { Measurement } from "./measure.ts";

function run(size: number, changes: Partial<Measurement> = {}): Measurement {
  return {
    convergeSeconds: size / 100,
    cpuSeconds: size / 1000,
    serverCpuSeconds: size / 100,
    peakMegabytes: 200,
    requestsEach: 2,
    writesEach: 2,
    refusedEach: 0,
    busyEditMilliseconds: 50,
    restEditMilliseconds: 10,
    restartSeconds: 1,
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
  [10_000, "floor", "convergeSeconds", 100 / 1.1],
  [10_000, "go-16", "convergeSeconds", 100],
  [10_000, "floor", "cpuSeconds", 10 / 1.5],
  [10_000, "floor", "peakMegabytes", 200 / 1.1],
  [1000, "floor", "restartSeconds", 1 / 1.3],
])("on %d objects, a target is missed once %s has a %s below %d", (size, rival, field, limit) => {
  const against = (value) => [
    { size, results: { trimtab: [run(size)], [rival]: [run(size, { [field]: value })] } },
  ];
  expect(missedBy(against(limit * 1.01))).toEqual([]);
  expect(missedBy(against(limit * 0.99))).toHaveLength(1);
});

const THREE_RUNS = [5, 9, 4].map((convergeSeconds) => run(1000, { convergeSeconds }));

test("a cell gives the median and the spread, and one bad run is enough to miss a count of writes", () => {
  const trimtab = [...THREE_RUNS.slice(1), { ...THREE_RUNS[0], restartWrites: 3 }];
  const all = [{ size: 1000, results: { trimtab } }];
  expect(judgeBacklog(all).rows).toMatchObject([{ Trials: "3", Converge: "5.0 s (4.0–9.0)", CPU: "1.0 s" }]);
  expect(missedBy(all)).toEqual(["1,000: no write after a restart"]);
});
