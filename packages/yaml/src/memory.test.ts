import { expect, test } from "vitest";
import { readDocuments } from "./documents.ts";

const limits = { length: 1e8, tokens: 1e8, values: 1e6, expandedLength: 1e8 };
const REFUSAL = "passes the limit of 640 MB of memory. Split it";
// One token, and more than half of what a document may take.
const block = `|\n${"\n".repeat(1_700_000)}  a\n`;

test.each([
  ["the lines of a block", () => `a: |\n${" a\n".repeat(3_300_000)}`],
  ["the characters in double quotes", () => `a: "${"a".repeat(21_000_000)}"`],
  ["all the parts of a document", () => `a: ${block}b: ${block}`],
])("%s count toward the memory", (_name, text) => {
  expect(() => readDocuments(text(), limits)).toThrow(REFUSAL);
});

test("what one document took is free again for the next", () => {
  const documents = readDocuments(`a: ${block}---\nb: ${block}`, limits);
  expect(documents.map(({ value }) => Object.keys(value as object))).toEqual([["a"], ["b"]]);
});

test("the values of earlier documents still count", () => {
  const aliased = `a: &a [${"1,".repeat(1000)}]\nb: [${"*a,".repeat(700)}]`;
  expect(() => readDocuments(`${aliased}\n---\na: ${block}`, limits)).toThrow(REFUSAL);
});

test.each([
  ["a bracket", "]"],
  ["a comma", "[,,]\n---\n"],
])("reading stops at the first mistake: %s", (_name, mistake) => {
  const text = mistake.repeat(1000);
  expect(() => readDocuments(text, { ...limits, tokens: 100 })).toThrow("It is not valid YAML");
});
