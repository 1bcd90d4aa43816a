import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { readYaml as readWith } from "./read.ts";
import { childOf, InputError, toJson } from "./tree.ts";

const MAX_LENGTH = 1024 * 1024;
const limits = { length: MAX_LENGTH, tokens: 250_000, values: 100_000, expandedLength: 4 * MAX_LENGTH };
const readYaml = (text: string) => readWith(text, { limits, mark: (value, key) => (key ?? value).line });
const read = (text: string) => readYaml(text).map(toJson);

function refusal(text: string): string {
  try {
    readYaml(text);
  } catch (error) {
    if (error instanceof InputError) return `${error.line}: ${error.message}`;
    throw error;
  }
  throw new Error("It was accepted");
}

test("scalars mean what they mean to kubectl", () => {
  expect(read("[yes, Off, n, 0644, 0x1F, 1_000, 089, 1e3, ~, 'yes', 12:30, 2024-01-31, !!str 1]")).toEqual([
    [true, false, false, 420, 31, 1000, 89, 1000, null, "yes", "12:30", "2024-01-31", "1"],
  ]);
});

test.each([
  ["LF", (text: string) => text],
  ["CRLF", (text: string) => text.replaceAll("\n", "\r\n")],
  ["CR", (text: string) => text.replaceAll("\n", "\r")],
  ["a byte order mark on each file joined", (text: string) => `\uFEFF${text.replace("c:", "\uFEFFc:")}`],
])("documents, values and lines are the same with %s", (_name, save) => {
  const documents = readYaml(save("a: |\n  one\n  two\nb:\n  - x\n---\n# nothing\n---\nc: 1\n"));

  expect(documents.map(toJson)).toEqual([{ a: "one\ntwo\n", b: ["x"] }, { c: 1 }]);
  const list = childOf(documents[0], "b");
  expect([list?.mark, childOf(list, 0)?.mark, documents[1]?.mark]).toEqual([4, 5, 9]);
});

test("a text with no content has no documents", () => {
  for (const text of ["", "\n", "# a comment", "---\n---\n"]) expect(read(text)).toEqual([]);
});

test("an alias is a copy of its anchor", () => {
  const [value] = read("a: &x {k: 1}\nb: *x\nc: {<<: *x, l: 2}") as [Record<string, object>];
  expect(value).toEqual({ a: { k: 1 }, b: { k: 1 }, c: { k: 1, l: 2 } });
  expect(value.a).not.toBe(value.b);
});

test("__proto__ is a key like any other", () => {
  const [value] = read("__proto__: {polluted: 1}\nconstructor: x");
  expect(JSON.stringify(value)).toBe('{"__proto__":{"polluted":1},"constructor":"x"}');
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
});

describe("a refusal names the line and the cause", () => {
  const laughs = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`);
  const chain = Array.from({ length: 120 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}]`);
  test.each([
    ["a tab", "a:\n\tb: 1", /^2: It is not valid YAML: Tabs/],
    ["an open quote", 'a: 1\nb: "x\n', /^2: It is not valid YAML: Missing closing/],
    ["a variable in flow style", "a: 1\nb: {c: ${name}}", /^2: .*put \$\{…\} in quotes/],
    ["a template's braces", "a: {{ name }}", /^1: A key must be text/],
    ["a repeated key", "a:\n  b: 1\n  b: 2", /^3: The key "b" is also on line 2/],
    ["a missing separator", "kind: A\nkind: B", /^2: .*--- between objects/],
    ["a no-break space", "a:\n\u00A0\u00A0b: 1", /^2: .*no-break/],
    ["a no-break space after a key", "a:\u00A01\nb: 2", /^1: .*no-break/],
    ["many tokens", `[${"1,".repeat(400_000)}]`, /^1: .*limit of 250000 YAML tokens/],
    ["many mistakes", `"${"\\q".repeat(400_000)}"`, /^1: .*Invalid escape/],
    ["UTF-16", "a\0:\0", /^1: .*U\+0000.*UTF-8/],
    ["a tag", "a: !Ref x", /^1: The tag is not supported/],
    ["a tag on a map", "a: !!set {x}", /^1: The tag is not supported/],
    ["a tag that does not fit", "a: !!int x", /^1: The value is no !!int/],
    ["infinity", "a: .inf", /^1: JSON has no \.inf/],
    ["a long integer", "a: 9007199254740993", /^1: .*2\^53/],
    ["an unknown alias", "a: 1\nb: *x", /^2: An alias names no anchor/],
    ["an alias within its anchor", "a: &x [*x]", /^1: An alias names no anchor/],
    ["an alias to another document", "a: &x 1\n---\nb: *x", /^3: An alias names no anchor/],
    ["a merge of a scalar", "<<: 1", /^1: << takes a map/],
    ["aliases that multiply", ["l0: &l0 x", ...laughs].join("\n"), /^7: .*limit of 100000 values/],
    ["aliases of long text", `a: &x ${"x".repeat(500_000)}\nb: [${"*x,".repeat(9)}]`, /^2: .*4194304 char/],
    ["aliases that nest", ["l0: &l0 x", ...chain].join("\n"), /^101: .*100 deep/],
    ["brackets that nest", "[".repeat(500_000), /^1: .*100 deep/],
    ["dashes that nest", "- ".repeat(500_000), /^1: .*100 deep/],
    ["a long text", "#".repeat(MAX_LENGTH + 1), /the limit is 1048576/],
  ])("%s", (_name, text, expected) => expect(refusal(text)).toMatch(expected));
});

test("the limit of depth is exact", () => {
  const nested = (depth: number) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
  expect(JSON.stringify(read(nested(100))[0])).toBe(nested(100));
  expect(refusal(nested(101))).toContain("100 deep");
});

test.each([
  'a: "x" hunter2',
  "a: |hunter2\n  x",
  "a: *hunter2",
  'a: "hunter2',
  "a: [x] hunter2",
  "a: !hunter2",
  "a: !x!hunter2",
])("a refusal of %j does not quote the value", (text) => expect(refusal(text)).not.toContain("hunter2"));

test("any JSON is read back, written as JSON or as YAML", () => {
  const isExact = (text: string) => !/\d{16}/.test(text);
  const values = fc.jsonValue({ maxDepth: 4 }).map((value) => JSON.stringify({ value }));
  fc.assert(
    fc.property(values.filter(isExact), (json) => {
      const yaml = stringify(JSON.parse(json), { defaultStringType: "QUOTE_DOUBLE" });
      for (const text of [json, yaml]) expect(JSON.stringify(read(text)[0])).toBe(json);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("any text is read or refused, and nothing else is thrown", () => {
  const pieces = [..."[]{}:,-?|>'\"#&*!%\n\t a1", ": ", "- ", "\n  ", "---\n", "<<: ", "&a ", "*a "];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 20 }), (parts) => {
      try {
        read(parts.join(""));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
