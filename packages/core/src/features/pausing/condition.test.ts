import fc from "fast-check";
import { expect, test } from "vitest";
import { pauseOf } from "../../definition/paused.ts";
import { conditionEdits, pauseConditionOf } from "./condition.ts";

const ready = { type: "Ready", status: "True", reason: "Reconciled", message: "" };
const theirs = { type: "Paused", status: "False", reason: "NotPaused", message: "" };
const ours = { type: "Paused", status: "True", reason: "PausedByAnnotation", message: "earlier" };

const objects = fc
  .record({
    value: fc.option(
      fc.oneof(fc.constantFrom("true", "false", ""), fc.string({ unit: "grapheme", size: "large" })),
      { nil: undefined },
    ),
    deletionTimestamp: fc.constantFrom(undefined, "2030-01-01T00:00:00Z"),
    conditions: fc.constantFrom([], [ready], [ready, theirs], [ours, ready]),
  })
  .map(({ value, deletionTimestamp, conditions }) => ({
    metadata: { generation: 2, deletionTimestamp, annotations: { "trimtab.dev/paused": value } },
    status: { observedGeneration: 1, conditions },
  }));

test("one write makes the condition agree with the annotation, and changes nothing else", () => {
  const property = fc.property(objects, fc.boolean(), (object, managesStatus) => {
    const edits = conditionEdits(object, managesStatus, new Date());
    expect(edits.filter(({ path }) => path.join() !== "status,conditions")).toEqual([]);
    const before = object.status.conditions;
    const conditions = edits.find(({ op }) => op === "add")?.value ?? before;
    const after = { ...object, status: { conditions } };
    const isPaused = pauseOf(object) !== undefined;
    const keepsTheirs = before.includes(theirs) && !(managesStatus && isPaused);

    expect([conditions.includes(ready), conditions.includes(theirs)]).toEqual([
      before.includes(ready),
      keepsTheirs,
    ]);
    expect(pauseConditionOf(after) !== undefined).toBe(isPaused && !keepsTheirs);
    // It is also an Event's note.
    expect(Buffer.byteLength(pauseConditionOf(after)?.message ?? "")).toBeLessThanOrEqual(1024);
    expect(conditionEdits(after, managesStatus, new Date())).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
