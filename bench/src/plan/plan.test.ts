import { expect, test } from "vitest";
import { judgePlans } from "./plan.ts";

const verdicts = (planSeconds, planRequests) =>
  judgePlans(10_000, [{ restartSeconds: 3, planSeconds, planRequests }]).targets.map(({ met }) => met);

test("a slow plan, and one that asks about its objects, each miss a target", () => {
  expect(verdicts(6, 45)).toEqual([true, true]);
  expect(verdicts(6.1, 45)).toEqual([false, true]);
  expect(verdicts(4, 1000)).toEqual([true, false]);
});
