import { expect, test } from "vitest";
import { sidesOf } from "./sides.ts";

test("a change to a hidden value still differs", () => {
  const changes = [{ path: ["data", "key"], before: "[redacted]", after: "[redacted]" }];
  const write = {
    outcome: "written",
    effect: "updated",
    target: {},
    result: { data: { key: "[redacted]" } },
  };
  expect(sidesOf({ ...write, changes })).toEqual([
    'data:\n  key: "[redacted]"\n',
    'data:\n  key: "[redacted]" # changed\n',
  ]);
  expect(sidesOf(write)).toBeUndefined();
});
