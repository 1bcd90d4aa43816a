import { expect, test } from "vitest";
import { describeDelay, printable } from "./names.ts";

test("a delay is given in the unit that people would use", () => {
  expect([0.4, 250, 4240, 300_000].map(describeDelay)).toEqual(["0 ms", "250 ms", "4.2 s", "5 min"]);
});

test("printable text keeps its lines, and loses what a terminal would obey", () => {
  expect(printable("a\n\tb\u001b[2J\r\u009b\u202e")).toBe("a\n\tb\\u001b[2J\\u000d\\u009b\\u202e");
});
