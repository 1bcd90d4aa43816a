// Writes the Vitest test of a record. Text from the record goes only into literals, and never into a comment.
import { describeObject, type RecordedWrite, type RunRecord } from "../record/index.ts";
import { expectation, isMarked, quote } from "./literal.ts";
import { summaryOf } from "./summary.ts";

/** What a test is written from. Each path is absolute, or relative to the folder that the test will be in. */
export interface TestSourceOptions {
  readonly record: RunRecord;
  /** Where the record is saved. */
  readonly recordPath: string;
  /** The module whose default export is the operator. */
  readonly operatorPath: string;
}

const INDENT = "  ";
const HANDLER_CALLS: readonly string[] = ["apply", "create", "patch", "delete", "prune", "exec", "client"];
const LONGEST_TITLE = 120;

/**
 * The source of a Vitest test that replays a record. For a run that went well, it asserts the same writes and
 * outcome. For one that did not, it fails until the handler gets through.
 */
export function testSourceFor({ record, recordPath, operatorPath }: TestSourceOptions): string {
  const wentWell = ["ready", "waiting", "finalized"].includes(record.outcome);
  const object = describeObject(record.run.object);
  const title = wentWell
    ? `${object} is ${record.outcome}${record.outcome === "waiting" ? `: ${record.reason}` : ""}`
    : `${record.handler} of ${object} does not fail with: ${opening(record.message || record.reason)}`;
  const paragraphs = [
    [
      `const record = resolve(import.meta.dirname, ${quote(slashed(recordPath))});`,
      "const run = await replay(operator, { record });",
    ],
    ...(wentWell ? [outcomeOf(record), ...writesOf(record)] : [GETS_THROUGH]),
  ];
  const body = paragraphs.map((lines) => lines.map((line) => `${INDENT}${line}\n`).join("")).join("\n");
  return [
    'import { resolve } from "node:path";',
    'import { replay } from "trimtab/testing";',
    'import { expect, test } from "vitest";',
    `import operator from ${quote(specifierOf(operatorPath))};`,
    "",
    `test(${quote(title)}, async () => {\n${body}});\n`,
  ].join("\n");
}

const GETS_THROUGH = [
  "expect(run.error).toBeUndefined();",
  "expect(run.outcome, run.message).not.toMatch(/failed|stalled/);",
  "// Once this passes, add what the run should write.",
];

function outcomeOf(record: RunRecord): string[] {
  const { outcome, reason, events } = record;
  const status = statusSetBy(record);
  return [
    `expect(run.outcome, run.message).toBe(${quote(outcome)});`,
    ...(outcome === "waiting" ? [`expect(run.reason).toBe(${quote(reason)});`] : []),
    ...(Object.keys(status).length > 0 ? [assertion("expect(run.status).toMatchObject", status)] : []),
    ...(events.length > 0 ? [assertion("expect(run.events).toEqual", events)] : []),
  ];
}

// Others may have written the rest of the status while the run went on.
function statusSetBy({ status = {}, object, writes }: RunRecord): object {
  const changes = writes.filter(({ call }) => call === "status").flatMap((write) => write.changes ?? []);
  const before = new Map(Object.entries(object.status ?? {}));
  return Object.fromEntries(
    Object.entries(status).filter(([field, value]) => {
      if (field === "conditions" || field === "observedGeneration") return false;
      const wasWritten = changes.some(({ path }) => path[0] === "status" && (path[1] ?? field) === field);
      return wasWritten || JSON.stringify(before.get(field)) === JSON.stringify(value);
    }),
  );
}

function writesOf({ writes, omitted }: RunRecord): string[][] {
  const made = writes.filter(
    ({ call, outcome }) => HANDLER_CALLS.includes(call) && (call === "apply" || outcome !== "skipped"),
  );
  // One call can be recorded several times, as after a conflict. The last says what it came to.
  const bySummary = new Map(made.map((write) => [summaryOf(write), write]));
  const named = [...bySummary].filter(([summary]) => !isMarked(summary));
  const isWhole = !omitted?.writes && named.length === bySummary.size;
  if (named.length === 0) return isWhole ? [["expect(run.writes).toEqual([]);"]] : [];

  const summaries = named.map(([summary]) => summary).sort();
  return [
    [
      "const writes = new Map(run.writes.map((write) => [write.summary, write]));",
      isWhole
        ? assertion("expect([...writes.keys()].sort()).toEqual", summaries)
        : `expect([...writes.keys()]).toEqual(expect.arrayContaining(${expectation(summaries, INDENT)}));`,
      ...named.flatMap(([summary, write]) => contentOf(`writes.get(${quote(summary)})`, write)),
    ],
  ];
}

function contentOf(found: string, { call, verb, body, changes = [] }: RecordedWrite): string[] {
  if (call === "patch") {
    return changes
      .filter(
        ({ path }) => !(path[0] === "metadata" && /^(generation|resourceVersion)$/.test(String(path[1]))),
      )
      .filter(
        ({ path, after }) =>
          !isMarked(path.join()) && (after !== undefined || typeof path.at(-1) === "string"),
      )
      .map(({ path, after }) => {
        const field = expectation(path, INDENT);
        return after === undefined
          ? `expect(${found}?.result).not.toHaveProperty(${field});`
          : `expect(${found}?.result).toHaveProperty(${field}, ${expectation(after, INDENT)});`;
      });
  }
  if (body === undefined || verb === "delete") return [];
  return [assertion(`expect(${found}?.body).toEqual`, body)];
}

function assertion(matcher: string, expected: unknown): string {
  return `${matcher}(${expectation(expected, INDENT, `${matcher}()`)});`;
}

function opening(message: string): string {
  const [line = ""] = message.split("\n", 1);
  return line.length > LONGEST_TITLE ? `${line.slice(0, LONGEST_TITLE)}…` : line;
}

function slashed(path: string): string {
  return path.replaceAll("\\", "/");
}

function specifierOf(path: string): string {
  return /^(\.{0,2}|[A-Za-z]:)\//.test(slashed(path)) ? slashed(path) : `./${slashed(path)}`;
}
