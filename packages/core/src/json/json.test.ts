import { formatPath } from "@trimtab/protocol/record";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diff, mergePatch, toJsonPatch, type Edit } from "./diff.ts";
import { canonicalJson, clone, equal, member, toWire, type JsonObject } from "./value.ts";

// Few names and values, so that two values often share some.
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<unknown>(null, 0, 1, "", "a", false),
    fc.array(tie("json"), { maxLength: 4 }),
    fc
      .array(fc.tuple(fc.constantFrom("a", "0", "", "~1/", "__proto__", "constructor"), tie("json")), {
        maxLength: 3,
      })
      .map(Object.fromEntries),
  ),
}));

const canonical = (value: unknown) =>
  JSON.stringify(value, (_, inner: unknown) =>
    inner && typeof inner === "object" && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );

function applyJsonPatch(document: unknown, patch: Edit<string>[]): unknown {
  const root = JSON.parse(JSON.stringify({ document })) as JsonObject;
  for (const edit of patch) {
    const steps = `document${edit.path}`
      .split("/")
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const last = steps.pop()!;
    const parent = steps.reduce((value, step) => value[step] as JsonObject, root);
    const values = edit.op === "remove" ? [] : [edit.value];
    if (edit.op !== "add") expect(Object.hasOwn(parent, last)).toBe(true);
    if (Array.isArray(parent)) parent.splice(Number(last), edit.op === "add" ? 0 : 1, ...values);
    else if (edit.op === "remove") delete parent[last];
    else Object.defineProperty(parent, last, { value: edit.value, enumerable: true, configurable: true });
  }
  return root.document;
}

test("a diff, sent as a JSON patch, turns the one value into the other", () => {
  const property = fc.property(json, json, (before, after) => {
    expect(canonical(applyJsonPatch(before, toJsonPatch(diff(before, after))))).toBe(canonical(after));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("values are equal when their sorted JSON is, and a copy is equal", () => {
  const property = fc.property(json, json, (left, right) => {
    expect(equal(left, right)).toBe(canonical(left) === canonical(right));
    expect(equal(left, JSON.parse(canonical(left)))).toBe(true);
    expect(JSON.stringify(clone(left))).toBe(JSON.stringify(left));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a diff names only the item that came or went", () => {
  expect(diff([1, 2 ** 60], [0, 1, 2 ** 60])).toEqual([{ op: "add", path: [0], value: 0 }]);
  expect(diff([1, 2, 3], [1, 3])).toEqual([{ op: "remove", path: [1] }]);
});

test("a diff does not write an item with a large integer again, however its neighbours change", () => {
  const gaps = fc.array(fc.array(json, { maxLength: 3 }), { minLength: 4, maxLength: 4 });
  const listOf = (between: unknown[][]) =>
    between.flatMap((items, index) => (index === 0 ? items : [{ index, id: 2 ** 60 }, ...items]));
  const property = fc.property(gaps.map(listOf), gaps.map(listOf), (before, after) => {
    const patch = toJsonPatch(diff(before, after));
    expect(canonical(applyJsonPatch(before, patch))).toBe(canonical(after));
    expect(JSON.stringify(patch)).not.toContain(String(2 ** 60));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a copy shares nothing with its original", () => {
  const original = { items: [{ count: 1 }] };
  clone(original).items[0]!.count++;
  expect(original).toEqual({ items: [{ count: 1 }] });
});

test("a merge patch merges objects, replaces lists, removes on null and leaves its target alone", () => {
  const target = { a: { b: 1, c: 2 }, list: [1, 2], text: "x" };
  const patch = { a: { b: null }, list: [null], text: { gone: null, new: 1 } };
  expect(mergePatch(target, patch)).toEqual({ a: { c: 2 }, list: [null], text: { new: 1 } });
  expect(target.a).toEqual({ b: 1, c: 2 });
});

test("members named after those of Object.prototype are ordinary members", () => {
  expect(JSON.stringify(mergePatch({}, JSON.parse('{"__proto__":{"a":1}}')))).toBe('{"__proto__":{"a":1}}');
  expect(member({}, "constructor")).toBeUndefined();
});

test("on the wire there is no undefined, and a date is text", () => {
  expect(toWire({ a: undefined, at: new Date(0) })).toStrictEqual({ at: "1970-01-01T00:00:00.000Z" });
});

test("toWire gives what going through JSON text gives, whatever it is given", () => {
  const exotic = {
    withDate: true,
    withBoxedValues: true,
    withMap: true,
    withNullPrototype: true,
    withSparseArray: true,
  };
  const key = fc.constantFrom("a", "0", "__proto__", "toJSON");
  const property = fc.property(fc.object({ ...exotic, key, withTypedArray: true }), (value) => {
    expect(toWire(value)).toEqual(JSON.parse(JSON.stringify(value)));
    expect(JSON.stringify(toWire(value))).toBe(JSON.stringify(value));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(toWire({ zero: -0, call() {}, own: { toJSON: () => 1 } })).toEqual({ zero: 0, own: 1 });
  expect(toWire({ zero: -0 })).toEqual({ zero: 0 });
  const cycle = { left: [], right: {} };
  cycle.left.push(cycle, cycle);
  expect(() => toWire(cycle)).toThrow(/circular/);
});

test("canonical text, from which stored hashes are made, sorts by code unit and escapes as JSON does", () => {
  expect(canonicalJson({ b: [1, null, {}], 10: true, 9: "", B: 0.5 })).toBe(
    '{"10":true,"9":"","B":0.5,"b":[1,null,{}]}',
  );
  for (let code = 0; code < 0x10000; code += code < 0x100 ? 1 : 97) {
    const text = `a${String.fromCharCode(code)}`;
    expect(canonicalJson({ [text]: text })).toBe(JSON.stringify({ [text]: text }));
  }
});

test("a path is printed as Kubernetes prints it", () => {
  expect(formatPath(["spec", "ports", 0, "name"])).toBe("spec.ports[0].name");
  expect(formatPath(["labels", "a.io/b", "0", ""])).toBe('labels["a.io/b"]["0"][""]');
});
