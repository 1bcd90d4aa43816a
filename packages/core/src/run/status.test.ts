import { expect, test } from "vitest";
import { Redactor } from "../redaction/redactor.ts";
import { toJsonPatch } from "../json/diff.ts";
import type { Condition } from "../resource/kind.ts";
import type { Result } from "../definition/outcome.ts";
import { StatusDraft } from "./status.ts";
import { website } from "../definition/test/website.ts";

const now = new Date("2030-01-01T00:00:00Z");
const ready = { outcome: "ready", reason: "Reconciled", message: "" } as Result;
const readyCondition = {
  type: "Ready",
  status: "True",
  reason: "Reconciled",
  message: "",
  observedGeneration: 3,
  lastTransitionTime: "2030-01-01T00:00:00Z",
};

function draftFor(
  rules: { managesStatus: boolean; condition: string | undefined } = {
    managesStatus: true,
    condition: "Ready",
  },
) {
  const redactor = new Redactor();
  redactor.learn({ stringData: { key: "hunter2" } });
  return Object.assign(new StatusDraft(rules, redactor), { generation: 3 });
}

const patchOf = (draft: StatusDraft, status?: object, at = now) =>
  toJsonPatch(draft.edits(website({}, { status }), at));

test("the first status is written whole if there is still none, and a later run writes nothing", () => {
  const draft = draftFor();
  draft.setFields({ url: "a", absent: null });
  draft.conclude(ready);
  const status = { url: "a", observedGeneration: 3, conditions: [readyCondition] };
  expect(patchOf(draft)).toEqual([
    { op: "test", path: "/status", value: null },
    { op: "add", path: "/status", value: status },
  ]);
  expect(patchOf(draft, status, new Date("2031-01-01"))).toEqual([]);
});

test("a field is replaced whole, removed on null, and kept when it is undefined or not given", () => {
  const draft = draftFor();
  draft.setFields({ nested: { a: 1 }, gone: null, kept: undefined, zero: 0 });
  expect(patchOf(draft, { nested: { a: 1, b: 2 }, gone: 1, kept: 1, other: 1 })).toEqual([
    { op: "add", path: "/status/nested", value: { a: 1 } },
    { op: "remove", path: "/status/gone" },
    { op: "add", path: "/status/zero", value: 0 },
  ]);
});

test("conditions are written only over the list that we saw", () => {
  const draft = draftFor();
  draft.conclude(ready);
  const theirs = { type: "Theirs", status: "True" };
  expect(patchOf(draft, { observedGeneration: 3, conditions: [theirs] })).toEqual([
    { op: "test", path: "/status/conditions", value: [theirs] },
    { op: "add", path: "/status/conditions", value: [theirs, readyCondition] },
  ]);
});

test("only the controller that reports in Ready writes observedGeneration, and a foreign status is left alone", () => {
  const [second, foreign] = [
    draftFor({ managesStatus: true, condition: "DnsReady" }),
    draftFor({ managesStatus: false, condition: undefined }),
  ];
  second.conclude(ready);
  foreign.conclude(ready);
  expect(patchOf(second, {}).map(({ path }) => path)).toEqual(["/status/conditions", "/status/conditions"]);
  expect(patchOf(foreign, {})).toEqual([]);
});

test("a message is redacted, made valid UTF-8 and cut to what the server takes", () => {
  const draft = draftFor();
  draft.setCondition({
    type: "Dns",
    status: "False",
    reason: "No",
    message: `hunter2 \ud800${"é".repeat(100_000)}`,
  });
  const [{ message }] = (patchOf(draft, {})[1] as { value: [Condition] }).value;
  expect(message).toMatch(/^\[redacted\] \ufffdé+… \(cut\)$/);
  expect(Buffer.byteLength(message!)).toBeLessThanOrEqual(32_768);
});

test("what the runtime writes cannot be set by hand", () => {
  const draft = draftFor();
  expect(() => draft.setFields({ conditions: [] })).toThrow("Use ctx.setCondition");
  expect(() => draft.setFields({ observedGeneration: 1 })).toThrow("cannot set observedGeneration");
  expect(() => draft.setCondition({ type: "Stalled", status: null })).toThrow(
    "follows from how the run ends",
  );
  expect(() => draft.setCondition({ type: "Dns", status: true as never, reason: "Yes" })).toThrow(
    'the text "True"',
  );
  expect(draft.touched).toBe(false);
});
