import fc from "fast-check";
import { expect, test } from "vitest";
import { formatJson, formatLine, styled, wantsColour } from "./output.ts";

const OBEYED = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/u;
const hostile = fc.string({
  unit: fc.constantFrom(...'a"\\\n\r\t\0\u001b\u007f\u0085\u009b\u2028\u202e\u2066'),
});

test("no text can end a line or command a terminal, and JSON still means the same", () => {
  const property = fc.property(hostile, (text) => {
    expect(formatLine([text, styled("red", text)], false)).not.toMatch(OBEYED);
    expect(formatJson({ [text]: text })).not.toMatch(OBEYED);
    expect(JSON.parse(formatJson({ [text]: text }))).toEqual({ [text]: text });
  });
  fc.assert(property, { seed: 1 });
});

test("our own colours survive the escaping", () => {
  expect(formatLine([styled("red", "\u001b[2J")], true)).toBe("\u001b[31m\\u001b[2J\u001b[39m");
});

test("NO_COLOR beats a terminal and FORCE_COLOR", () => {
  expect(wantsColour({ isTTY: true }, {})).toBe(true);
  expect(wantsColour({}, {})).toBe(false);
  expect(wantsColour({}, { FORCE_COLOR: "1" })).toBe(true);
  expect(wantsColour({ isTTY: true }, { NO_COLOR: "1", FORCE_COLOR: "1" })).toBe(false);
});
