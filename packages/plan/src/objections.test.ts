import { expect, test } from "vitest";
import { objectionsTo } from "./objections.ts";

const NONE = {
  restart: 0,
  delete: 0,
  refused: 0,
  failing: 0,
  unplanned: 0,
  change: 0,
  status: 0,
  nothing: 0,
  total: 0,
};
const plan = (summary, more = {}) => ({
  summary: { ...NONE, ...summary },
  objects: [],
  edits: [],
  crds: [],
  scope: {},
  ...more,
});

test("a restart or a deletion fails a plan only if that is asked for", () => {
  const restarts = plan({ restart: 2, total: 2 }, { objects: [{ writes: [{}] }, { writes: [{}] }] });
  expect(objectionsTo(restarts, [])).toEqual([]);
  expect(objectionsTo(restarts, ["delete"])).toEqual([]);
  expect(objectionsTo(restarts, ["restart"])).toEqual(["2 objects would have Pods restarted"]);
  expect(objectionsTo(restarts, ["change"])).toEqual(["2 objects would have something changed"]);
});

test("a change of status alone is no change", () => {
  expect(objectionsTo(plan({ status: 1, total: 1 }, { objects: [{ writes: [] }] }), ["change"])).toEqual([]);
});

test("a stored object that would stop being valid always fails it", () => {
  expect(objectionsTo(plan({}, { crds: [{ invalid: [{}] }] }), [])).toEqual([
    "1 stored object would stop being valid",
  ]);
});

test("a check does not pass because it looked at nothing", () => {
  const mistyped = plan({}, { scope: { namespace: "shpo" } });
  expect(objectionsTo(mistyped, ["restart"])).toEqual([expect.stringContaining("nothing was checked")]);
  expect(objectionsTo(mistyped, [])).toEqual([]);
  expect(objectionsTo(plan({}), ["restart"])).toEqual([]);
});
