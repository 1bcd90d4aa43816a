import { expect, test } from "vitest";
import { followLine } from "./edits.ts";

const follow = (before: string, after: string, line: number) =>
  followLine(before.split("|"), after.split("|"), line);

test.each([
  ["nothing changed", "a|throw x|b", "a|throw x|b", 1],
  ["lines came above it and below", "a|throw x|b", "new||a|throw x|new|b", 3],
  ["a line above it went", "a|throw x|b", "throw x|b", 0],
  ["it was indented", "a|throw x|b", "a|try {|  throw x|}|b", 2],
  ["it was edited, below a new line", "a|throw x|b", "a|log()|throw y|c", 2],
  ["it was moved", "a|throw x|b|c", "a|b|c|throw x", 3],
  ["it has a twin", "a|throw x|b|throw x|c", "new|throw x|a|throw x|b|throw x|d", 3],
  ["it is gone", "a|throw x|b", "new|a|b", 2],
  ["all is gone", "a|throw x|b", "", 0],
])("a line is followed when %s", (_, before, after, line) => expect(follow(before, after, 1)).toBe(line));
