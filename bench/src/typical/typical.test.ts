import { expect, test } from "vitest";
import { formatFindings } from "../benchmark.ts";
import { build } from "../contenders/contenders.ts";
import { judgeTypical } from "./judge.ts";
import { measureTypical } from "./measure.ts";

const CASE = { size: 500, roundTrip: 20 };
const PEER = {
  readySeconds: 10,
  serverCpuSeconds: 10,
  requestsEach: 5,
  writesEach: 5,
  upgradeRequestsEach: 0,
};
const AT_THE_LIMITS = { ...PEER, readySeconds: 9, serverCpuSeconds: 9, requestsEach: 6 };

test.each([
  [{}, []],
  [{ readySeconds: 9.1 }, ["500, 20 ms: all ready within 0.9× tuned controller-runtime's time"]],
  [{ serverCpuSeconds: 9.1 }, [expect.stringContaining("the API server's CPU time")]],
  [{ writesEach: 5.002 }, [expect.stringContaining("no more writes")]],
  [{ requestsEach: 6.002 }, [expect.stringContaining("at most 6 requests")]],
  [{ upgradeRequestsEach: 0.002 }, [expect.stringContaining("in the upgrade")]],
])("a trial with %o misses %o", (changes, missed) => {
  const { targets } = judgeTypical(CASE, { trimtab: [{ ...AT_THE_LIMITS, ...changes }], "go-16": [PEER] });
  expect(targets.filter(({ met }) => !met).map(({ goal }) => goal)).toEqual(missed);
});

test("the table of the minute at rest has only the trials that rested", () => {
  const rested = { ...PEER, restRequests: 12, restCpuSeconds: 0.1, restServerCpuSeconds: 1 };
  const findings = judgeTypical(CASE, { trimtab: [rested, PEER], "go-16": [PEER] });
  expect(findings.rows).toMatchObject([{ Contender: "Trimtab", Trials: "1", "Requests at rest": "12" }]);
  expect(formatFindings(findings)).toMatch(/\| +12 \| 0\.10 s \| +1\.00 s \|\n\n- MISSED/);
});

test("of all the requests of a rollout, only the operator's are counted", async () => {
  const measured = await measureTypical(await build("trimtab", "typical"), 3);
  expect(measured).toMatchObject({ refusedEach: 0, upgradeWrites: 0 });
  // Three children and two statuses, or one if the Deployment is quick.
  expect(measured.writesEach).toBeGreaterThanOrEqual(4);
  expect(measured.writesEach).toBeLessThanOrEqual(5);
  expect(measured.runsEach).toBeGreaterThanOrEqual(2);
  expect(measured.watches).toBeGreaterThanOrEqual(5);
}, 180_000);
