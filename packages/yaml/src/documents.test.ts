import { expect, test } from "vitest";
import { readDocuments } from "./documents.ts";

const limits = { length: 10_000, tokens: 100, values: 1000, expandedLength: 10_000 };

test.each([
  [`a: 1\nb: [${"1,".repeat(100)}]`, { line: 2, message: "It passes the limit of 100 YAML tokens" }],
  [
    `a: 1\nb: "${"\\q".repeat(100)}"`,
    { line: 2, column: 5, message: "It is not valid YAML: Invalid escape sequence" },
  ],
])("a text with too many tokens or mistakes is refused with its place: %#", (text, expected) => {
  expect(() => readDocuments(text, limits)).toThrow(expect.objectContaining(expected));
});

test("a block that begins with a quote has no escapes", () => {
  const text = `"${"\\q".repeat(100)}"\n`;
  expect(readDocuments(`|\n${text}`, limits).map(({ value }) => value)).toEqual([text]);
});
