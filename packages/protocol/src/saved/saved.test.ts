import fc from "fast-check";
import ts from "typescript";
import { expect, test } from "vitest";
import { CUT, REDACTED, type RunRecord } from "../record/index.ts";
import { LARGEST_RECORD_BYTES, loadRecord, saveRecord } from "./file.ts";
import { expectation } from "./literal.ts";
import { testSourceFor } from "./test-source.ts";

function recordWith(text: string, outcome: RunRecord["outcome"] = "waiting"): RunRecord {
  const target = { apiVersion: "v1", kind: text, namespace: text, name: text };
  const write = { at: 0, duration: 1, target, outcome: "written" } as const;
  return {
    ...{
      operator: "test",
      handler: "reconcile",
      causes: [],
      attempt: 1,
      queuedFor: 0,
      started: 0,
      duration: 1,
    },
    run: { id: "a-1", controller: "test", object: { ...target, uid: "u" } },
    ...{ object: { status: { [`s${text}`]: text } }, status: { [`s${text}`]: text } },
    ...{ clock: [], reads: [], logs: [], related: [], outcome, reason: text, message: text },
    writes: [
      { ...write, call: "apply", verb: "apply", body: { [text]: [text] } },
      { ...write, call: "patch", verb: "patch", changes: [{ path: ["data", text], after: text }] },
    ],
    events: [{ type: "Normal", reason: text, message: text }],
  };
}

const record = recordWith("Café 🙂 \u009b\u202e");
const text = saveRecord(record);
const utf16 = Buffer.from(text, "utf16le");
const withFile = (fields: object) => JSON.stringify({ ...JSON.parse(text), ...fields });

test.each(
  Object.entries({
    text,
    "text with a BOM and CRLF": `\ufeff${text.replaceAll("\n", "\r\n")}`,
    "UTF-8 with a BOM": Buffer.from(`\ufeff${text}`),
    "UTF-16LE": Buffer.from(`\ufeff${text}`, "utf16le"),
    "UTF-16BE": Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  }),
)("a record opens from %s", (_form, content) => expect(loadRecord(content)).toEqual(record));

test("a file holds nothing that a terminal would obey, and keeps fields from a later release", () => {
  expect(text).not.toMatch(/[\u009b\u202e]/);
  expect(loadRecord(withFile({ record: { ...record, later: 1 } }))).toHaveProperty("later", 1);
});

test.each([
  ["wrong-format", "it is empty", " \n"],
  ["wrong-format", "it is not JSON", "token: hunter2"],
  ["wrong-format", "lacks", "null"],
  ["wrong-format", "lacks", JSON.stringify(record)],
  ["wrong-format", "not UTF-8", Buffer.from([0x1f, 0x8b, 8])],
  ["wrong-format", "UTF-16 with a byte order mark", utf16],
  ["wrong-format", "UTF-16 with a byte order mark", Buffer.from(utf16).swap16()],
  ["newer-version", "version 2, from a newer Trimtab", withFile({ version: 2, record: "anything" })],
  ["damaged", "its version", withFile({ version: "1" })],
  ["damaged", "cut short", text.slice(0, 300)],
  ["damaged", "not UTF-8", Buffer.from(saveRecord(recordWith("é")), "latin1")],
  ["damaged", "record.reads[0]", withFile({ record: { ...record, reads: [1] } })],
  ["too-large", "deeper than 200", "[".repeat(100_000)],
  ["too-large", "32 MiB", new Uint8Array(LARGEST_RECORD_BYTES + 1)],
])("a file is refused as %s: %s", (problem, words, content) => {
  expect(() => loadRecord(content)).toThrow(
    expect.objectContaining({ problem, message: expect.stringContaining(words) }),
  );
});

test("brackets within text are no depth", () => {
  const bracketed = recordWith(`\\"${"[".repeat(500)}`);
  expect(loadRecord(saveRecord(bracketed))).toEqual(bracketed);
});

const pieces = [
  '"',
  "'",
  "`",
  "${a}",
  "\\",
  "\n",
  "\r",
  "\u2028",
  "*/",
  "//",
  "\u001b",
  "\ud800",
  "__proto__",
  ");",
];
const hostile = fc.string({
  unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 2 })),
  minLength: 1,
});

function callsIn(source: string): string[] {
  const file = ts.createSourceFile("a.ts", source, ts.ScriptTarget.Latest);
  expect(file.parseDiagnostics).toEqual([]);
  const calls: string[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isCallExpression(node)) calls.push((node.expression.name ?? node.expression).text);
    node.forEachChild(visit);
  };
  visit(file);
  return calls;
}

test("no text in a record or a path changes what its test does", () => {
  const sourceFor = (words: string, outcome: RunRecord["outcome"]) =>
    testSourceFor({ record: recordWith(words, outcome), recordPath: words, operatorPath: words });
  fc.assert(
    fc.property(hostile, fc.constantFrom("waiting", "failed"), (words, outcome) => {
      expect(callsIn(sourceFor(words, outcome))).toEqual(callsIn(sourceFor("plain", outcome)));
      expect(sourceFor(words, outcome)).not.toMatch(/(?!\n)\p{C}/u);
    }),
    { seed: 4 },
  );
});

const evaluate = (value: unknown) => new Function("expect", `return ${expectation(value, "")}`)(expect);

test("a literal gives back its value", () => {
  const values = fc
    .oneof(fc.jsonValue(), fc.dictionary(hostile, hostile))
    .map((value) => JSON.stringify(value));
  const same = (json: string) => void expect(JSON.stringify(evaluate(JSON.parse(json)))).toBe(json);
  fc.assert(fc.property(values, same), { seed: 4, examples: [['{"__proto__":{"a":1}}']] });
});

test("what a record hides matches anything, and the rest must match", () => {
  const expected = evaluate({ token: REDACTED, list: [1, CUT], map: { a: 1, [CUT]: CUT } });
  expect({ token: "t", list: [1, 2, 3], map: { a: 1, b: 2 } }).toEqual(expected);
  expect({ token: "t", list: [], map: { a: 2 } }).not.toEqual(expected);
});
