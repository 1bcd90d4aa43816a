import { expect, test } from "vitest";
import { pauseOf } from "./paused.ts";

test.each([
  ["true", "true"],
  ["True", "true"],
  ["", "true"],
  [" \n", "true"],
  [" mending the disk ", "mending the disk"],
  ["false alarm", "false alarm"],
  ["false", undefined],
  ["FALSE ", undefined],
])("the annotation %j gives the pause %j", (value, pause) => {
  expect(pauseOf({ metadata: { annotations: { "trimtab.dev/paused": value } } })).toBe(pause);
});

test("an object without the annotation is not paused", () => {
  expect(pauseOf({ metadata: {} })).toBeUndefined();
  expect(pauseOf({ metadata: { annotations: { paused: "true" } } })).toBeUndefined();
});
