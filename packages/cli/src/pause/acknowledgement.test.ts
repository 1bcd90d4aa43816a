import { expect, test } from "vitest";
import { isAcknowledged } from "./acknowledgement.ts";

const paused = (time) => ({ event: { reason: "Paused", note: "why", time } });
const resumed = (time) => ({ event: { reason: "Resumed", time } });
const why = { expected: "why" };

test.each([
  ["a pause, by its condition", {}, { ...why, condition: "why" }, true],
  ["a pause, by the condition of another reason", {}, { ...why, condition: "other" }, false],
  ["a pause, by a new Event", paused("1"), { ...why, ...paused("2") }, true],
  ["a pause, by the Event of an earlier one", paused("1"), { ...why, ...paused("1") }, false],
  ["the same pause, by its Event", { ...why, ...paused("1") }, { ...why, ...paused("1") }, true],
  ["a resume, by the condition's end", { ...why, condition: "why" }, {}, true],
  [
    "a resume, while the condition is there",
    { ...why, condition: "why" },
    { condition: "why", ...resumed("2") },
    false,
  ],
  ["a resume, by a new Event", { ...why, ...paused("1") }, resumed("2"), true],
  ["a resume, by the Event of an earlier one", { ...why, ...resumed("1") }, resumed("1"), false],
  ["a resume, by silence", why, {}, false],
])("is acknowledged: %s", (_, before, now, answer) => {
  expect(isAcknowledged(before, now)).toBe(answer);
});
