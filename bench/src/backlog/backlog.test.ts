import { expect, test } from "vitest";
import { judgeBacklog } from "./backlog.ts";
import { type Measurement, measureBacklog } from "./measure.ts";

function run(size: number, changes: Partial<Measurement> = {}): Measurement {
  return {
    convergeSeconds: size / 100,
    cpuSeconds: size / 1000,
    peakRssBytes: 200e6,
    writes: 2 * size,
    restartSeconds: 1,
    restartPeakRssBytes: 200e6,
    restartWrites: 0,
    ...changes,
  };
}

test.each([
  [{}, []],
  [{ writes: 20_001 }, ["two writes for each of 10000 objects"]],
  [{ restartWrites: 1 }, ["no write after a restart on 10000"]],
  [{ restartPeakRssBytes: 301e6 }, ["10000 objects in under 300 MB"]],
  [{ cpuSeconds: 13 }, ["10.0× the objects in at most 12.0× the CPU time"]],
])("a large run with %o misses %o", (changes, missed) => {
  const { targets } = judgeBacklog([
    { size: 1000, runs: [run(1000)] },
    { size: 10_000, runs: [run(10_000, changes)] },
  ]);
  expect(targets.filter(({ met }) => !met).map(({ goal }) => goal)).toEqual(missed);
});

test("by the API server's count, a new object costs two writes and a restart none", async () => {
  expect(await measureBacklog(25)).toMatchObject({ writes: 50, restartWrites: 0 });
}, 120_000);
