import { expect, test } from "vitest";
import { judgeHandovers } from "./handover.ts";

const run = (term, kill) => ({
  SIGTERM: { leaseSeconds: 0.1, servedSeconds: term },
  SIGKILL: { leaseSeconds: 15, servedSeconds: kill },
});

test.each([
  [run(0.9, 16.9), [true, true]],
  [run(1.1, 16), [false, true]],
  [run(0.5, 17.1), [true, false]],
])("the slowest run is judged, by the time until the edit is served (%#)", (slowest, met) => {
  const { targets } = judgeHandovers([{ size: 1000, runs: [run(0.3, 15.3), run(0.3, 15.3), slowest] }]);
  expect(targets.map((target) => target.met)).toEqual(met);
});
