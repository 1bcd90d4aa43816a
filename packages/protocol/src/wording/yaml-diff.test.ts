import fc from "fast-check";
import { expect, test } from "vitest";
import { CUT, REDACTED, type FieldChange, type RecordedWrite, type Snapshot } from "../record/index.ts";
import { diffOfWrite, yamlLines } from "./yaml-diff.ts";

const SIGNS = { same: " ", added: "+", removed: "-", collapsed: "…" };
const update = (result: Snapshot, ...changes: FieldChange[]): RecordedWrite => ({
  ...{ at: 0, duration: 1, call: "apply", verb: "apply", outcome: "written", effect: "updated" },
  ...{ target: { apiVersion: "v1", kind: "Thing", name: "a" }, result, changes },
});
const shown = (write: RecordedWrite) => diffOfWrite(write).map(({ type, text }) => `${SIGNS[type]} ${text}`);

test("a change keeps the keys that lead to it, and the rest is collapsed", () => {
  const result = { a: 1, b: 2, spec: { c: 1, d: 2, e: 3, replicas: 2, x: 1, y: 2, z: 3 } };
  expect(shown(update(result, { path: ["spec", "replicas"], before: 5, after: 2 }))).toEqual([
    "… 2 unchanged lines",
    "  spec:",
    "… 2 unchanged lines",
    "    e: 3",
    "-   replicas: 5",
    "+   replicas: 2",
    "    x: 1",
    "… 2 unchanged lines",
  ]);
});

test("a redacted value shows which key changed", () => {
  const change = { path: ["data", "key"], before: REDACTED, after: REDACTED };
  expect(shown(update({ data: { key: REDACTED, other: REDACTED } }, change))).toEqual([
    "  data:",
    '-   key: "[redacted]"',
    '+   key: "[redacted]"',
    '    other: "[redacted]"',
  ]);
});

test("bookkeeping is no change, and is left out of a new object", () => {
  const metadata = { name: "a", uid: "u", resourceVersion: "2", annotations: { "trimtab.dev/applied": "x" } };
  const write = update(
    { metadata, status: {} },
    { path: ["metadata", "resourceVersion"], before: "1", after: "2" },
  );
  expect(shown(write)).toEqual([]);
  expect(shown({ ...write, effect: "created" })).toEqual(["+ metadata:", "+   name: a"]);
});

test("where the object was cut, the changes stand alone", () => {
  expect(shown(update({ spec: CUT }, { path: ["spec", "size"], before: 1, after: 2 }))).toEqual([
    "- spec.size: 1",
    "+ spec.size: 2",
  ]);
});

test("a path through __proto__ touches no prototype", () => {
  const lines = shown(update({}, { path: ["__proto__", "polluted"], before: 1 }));
  expect(lines).toEqual(["- __proto__.polluted: 1"]);
  expect({}).not.toHaveProperty("polluted");
});

test("after any edits of a list, the diff's two sides are the two objects", () => {
  const edit = fc.record({
    verb: fc.constantFrom("add", "remove", "set"),
    at: fc.nat(),
    value: fc.jsonValue(),
  });
  const property = fc.property(fc.array(fc.string()), fc.array(edit), (start, edits) => {
    const items: unknown[] = [...start];
    const changes = edits.map(({ verb, at, value }): FieldChange => {
      const adds = verb === "add" || items.length === 0;
      const index = at % (items.length + Number(adds));
      const added = adds || verb === "set" ? [value] : [];
      const [before] = items.splice(index, adds ? 0 : 1, ...added);
      return { path: ["items", index], before, after: added[0] };
    });
    const [before, after] = [yamlLines({ items: start }), yamlLines({ items })];
    fc.pre(before.join() !== after.join());
    const lines = diffOfWrite(update({ items }, ...changes), { context: Infinity });
    const without = (side: string) => lines.filter(({ type }) => type !== side).map(({ text }) => text);
    expect([without("added"), without("removed")]).toEqual([before, after]);
  });
  fc.assert(property, { seed: 1 });
});
