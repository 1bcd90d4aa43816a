import fc from "fast-check";
import { expect, test } from "vitest";
import { readYaml } from "./read.ts";
import { toJson } from "./tree.ts";
import { writeYaml } from "./write.ts";

test("it reads as a person would write it, with quotes only where they are needed", () => {
  const shared = { name: "a" };
  const long = "word ".repeat(40).trim();
  const first = {
    z: [shared, shared],
    gone: undefined,
    text: ["on", "0644", "1_0", "1e3", "1.2.3", "", long],
  };
  expect(writeYaml([first, { script: "one\ntwo\n", none: {} }]).split("\n")).toEqual([
    ...["z:", "  - name: a", "  - name: a"],
    ...["text:", '  - "on"', '  - "0644"', '  - "1_0"', '  - "1e3"', "  - 1.2.3", '  - ""', `  - ${long}`],
    ...["---", "script: |", "  one", "  two", "none: {}", ""],
  ]);
  expect(writeYaml([])).toBe("");
});

test.each([
  ["-v", '"-v"'],
  ["12:30", '"12:30"'],
  ["2024-01-31", '"2024-01-31"'],
  ["a\tb\u00A0\u007F\uFEFF", '"a\\tb\\_\\x7F\\uFEFF"'],
  [" a\n\nb\n\n", "|2+\n   a\n\n  b\n"],
  [1e-7, "1.e-7"],
])("%j is written so that every reader takes it the same", (value, written) => {
  expect(writeYaml([{ value }])).toBe(`value: ${written}\n`);
});

test("any JSON is read back, and is written the same again", () => {
  const limits = { length: 1e6, tokens: 1e6, values: 1e6, expandedLength: 1e6 };
  const text = fc.string({
    unit: fc.constantFrom(..." \n\t\r:#-01.xy<'\"\u0085\u2028\uFEFF", "---"),
    maxLength: 6,
  });
  const values = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.dictionary(text, text));
  fc.assert(
    fc.property(values, (value) => {
      const yaml = writeYaml([{ value }]);
      const documents = readYaml(yaml, { limits, rounds: true, mark: () => undefined }).map(toJson);
      expect(JSON.stringify(documents)).toBe(JSON.stringify([{ value }]));
      expect(writeYaml(documents)).toBe(yaml);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
