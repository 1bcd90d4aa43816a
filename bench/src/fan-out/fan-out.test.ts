import { beforeAll, describe, expect, test } from "vitest";
import type { Stage } from "../comparison/stage.ts";
import { build } from "../contenders/contenders.ts";
import { LIST_ALL, LIST_MEMBERS, READ_ONE } from "./cases.ts";
import { judgeFanOut } from "./judge.ts";
import { measureFanOut, openStage } from "./measure.ts";

const SMALL = { cpuSeconds: 1, peakMegabytes: 100, retainedMegabytes: 1.7 };
const AT_THE_LIMITS = { cpuSeconds: 12, peakMegabytes: 1200, retainedMegabytes: 19.9 };

test.each([
  [{}, 8, []],
  [{}, 7.9, ["list-all, 0 ms: CPU time within 1.5× tuned controller-runtime's"]],
  [{ cpuSeconds: 12.1 }, 9, ["list-all: ten times the objects cost at most 12 times the CPU time"]],
  [{ peakMegabytes: 1201 }, 8, ["list-all: ten times the objects cost at most 12 times the memory"]],
  [
    { retainedMegabytes: 21 },
    8,
    [
      "list-all: ten times the objects cost at most 12 times the retained heap",
      "list-all: keeps under 20 MB",
    ],
  ],
  [{ retainedMegabytes: 20 }, 8, ["list-all: keeps under 20 MB"]],
])("a trial with %o, beside a peer's %d s, misses %o", (changes, cpuSeconds, missed) => {
  const results = { trimtab: [{ ...AT_THE_LIMITS, ...changes }], "go-16": [{ cpuSeconds }] };
  const tenth = { size: 100, roundTrip: 0, results: { trimtab: [SMALL] } };
  const { targets } = judgeFanOut("list-all", tenth, [{ size: 1000, roundTrip: 0, results }]);
  expect(targets.filter(({ met }) => !met).map(({ goal }) => goal)).toEqual(missed);
});

describe("on three Clusters", { timeout: 120_000 }, () => {
  const size = 3;
  let stage: Stage;
  beforeAll(async () => {
    stage = await openStage();
    return () => stage[Symbol.asyncDispose]();
  }, 120_000);

  // The first counts all ConfigMaps, so it comes before the one that adds another.
  test.each([
    ["list-all", LIST_ALL, { runsEach: 1, retainedMegabytes: expect.any(Number) }],
    ["read-one", READ_ONE, { runsEach: 1, editRuns: 3 }],
    ["list-members", LIST_MEMBERS, { runsEach: 1, editRuns: 1 }],
  ] as const)(
    "%s is counted, on the stage that the last trial has left",
    async (workload, subject, counts) => {
      await subject.fill(stage, size);
      expect(await measureFanOut(stage, subject, await build("trimtab", workload), { size })).toMatchObject(
        counts,
      );
    },
  );
});
