import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { outlineOf } from "../plan/index.ts";
import { samplePlan, sampleWrite } from "../plan/sample.ts";
import { diffOfWrite } from "../wording/yaml-diff.ts";
import { LARGEST_PLAN_BYTES, LARGEST_RECORD_BYTES, loadPlan, loadRecord, loadSaved } from "./file.ts";

const plan = samplePlan([
  { count: 2, title: "image 16.1 → 16.2", verdicts: ["restart"], writes: [sampleWrite()] },
]);
const text = JSON.stringify(plan);
const withFields = (fields: object) => JSON.stringify({ ...plan, ...fields });
const PAST_A_RECORD = " ".repeat(LARGEST_RECORD_BYTES);

// Users keep such files. Never make this one again: add another for a later version.
test("a plan that version 1 saved still opens, and is told", () => {
  const { answer, sections } = outlineOf(
    loadPlan(readFileSync(new URL("test/plan-version-1.json", import.meta.url))),
  );
  expect(answer[0]?.text).toBe("2 of 5 objects would have Pods restarted.");
  expect(sections.map(({ title }) => title)).toEqual([
    ...["Supposing these edits", "CRDs", "Pods restarted", "Writes refused"],
    ...["Not planned", "Status only", "Pacing"],
  ]);
  const [group] = sections[2]!.items;
  expect(group?.members).toHaveLength(2);
  expect(diffOfWrite(group!.items![0]!.write!)).toContainEqual({
    type: "added",
    text: expect.stringContaining("nginx:1.30"),
  });
});

test("a plan opens as PowerShell saves it, and may be larger than a record", () => {
  expect(loadSaved(Buffer.from(`\ufeff${text}\r\n`, "utf16le"))).toEqual({ plan });
  expect(loadSaved(text + PAST_A_RECORD)).toEqual({ plan });
  expect(() => loadSaved(`{"format":"trimtab-record"}${PAST_A_RECORD}`)).toThrow(
    "32 MiB, the limit for a record.",
  );
});

test("fields and words from a later release are kept, and its groups are still shown", () => {
  const later = loadPlan(withFields({ later: 1 }).replaceAll('["restart"]', '["evict"]'));
  expect(later).toHaveProperty("later", 1);
  expect(outlineOf(later).sections).toMatchObject([{ items: [{ text: "2 Databases: image 16.1 → 16.2" }] }]);
});

test.each([
  ["wrong-format", "not a Trimtab record or plan: it is empty", ""],
  ["wrong-format", "`trimtab plan --json`", "Plan for postgres\n"],
  ["newer-version", "The plan has format version 2", withFields({ version: 2, groups: "anything" })],
  ["damaged", "The plan is damaged: its JSON is cut short", text.slice(0, 300)],
  ["damaged", "groups[0].controller is missing", withFields({ groups: [{}] })],
  ["damaged", "summary.restart is missing", withFields({ summary: {} })],
])("a file is refused as %s: %s", (problem, words, content) => {
  expect(() => loadSaved(content)).toThrow(
    expect.objectContaining({ problem, message: expect.stringContaining(words) }),
  );
});

test("a plan has a limit, and does not pass for a record", () => {
  expect(() => loadPlan(new Uint8Array(LARGEST_PLAN_BYTES + 1))).toThrow("256 MiB, the limit for a plan.");
  expect(() => loadRecord(text)).toThrow("not a Trimtab record: it is a plan");
});
