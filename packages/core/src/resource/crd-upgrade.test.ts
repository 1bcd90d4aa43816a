import { describe, expect, test } from "vitest";
import { z } from "zod";
import { droppedBy, planUpgrade } from "./crd-upgrade.ts";
import { k8s } from "./k8s.ts";
import { defineResource } from "./resource.ts";
import { unconvertedIn } from "./version-differences.ts";

const names = { group: "example.com", version: "v1", kind: "Db" };
const crdOf = (shape = {}, more = {}) => defineResource({ ...names, spec: z.object(shape), ...more }).crd();
const [text, number] = [z.string(), z.int()];
const [one, two] = [z.object({ a: text }), z.object({ a: text, b: text })];
const mapOf = (values: z.ZodType) => z.record(text, values);
const conversionWebhook = { clientConfig: { url: "https://example.com" }, conversionReviewVersions: ["v1"] };
const embedded = z.object({}).check(k8s.openApi({ "x-kubernetes-embedded-resource": true }));

const LOSSES: [string, z.ZodType, z.ZodType][] = [
  ["spec.x.b", two, one],
  ["spec.x[*].b", z.array(two), z.array(one)],
  ["spec.x[*].b", mapOf(two), mapOf(one)],
  ["spec.x.constructor", z.object({ constructor: text }), z.object({})],
  ['spec.x["a.b"]', z.object({ "a.b": text }), z.object({})],
  ["unknown fields of spec.x", z.looseObject({ a: text }), one],
  ["unknown fields of spec.x.inner", z.looseObject({}), z.looseObject({ inner: one })],
  ["the entries of spec.x", mapOf(text), one],
  ["the type of spec.x.a", one, mapOf(number)],
  ["the type of spec.x", one, text],
  ["the type of spec.x", z.number(), number],
  ["the type of spec.x", z.json(), one],
  ["the type of spec.x", embedded, z.object({})],
  ["the type of spec.x[*]", z.array(one), z.array(text)],
  ["null in spec.x", text.nullable(), text],
];

test.each(LOSSES)("%s is missed, and kept when something else is added", (part, before, after) => {
  const installed = crdOf({ x: before });
  expect(droppedBy(crdOf({ x: after }), installed)).toEqual([`${part} (v1)`]);

  const upgrade = planUpgrade(installed, crdOf({ x: after, added: text }));
  expect(upgrade.action).toBe("apply");
  expect(droppedBy(upgrade.crd, installed)).toEqual([]);
  expect(droppedBy(upgrade.crd, crdOf({ added: text }))).toEqual([]);
});

test.each([
  ["a new field", one, two],
  ["a wider number", number, z.number()],
  ["a string that may now be an integer", text, z.union([number, text])],
  ["anything at all", two, z.json()],
  ["unknown fields in place of declared ones", two, z.looseObject({})],
  ["a map in place of an object", two, mapOf(text)],
  ["a string that was kept as unknown", z.looseObject({}), z.looseObject({ a: text })],
  ["other validation", text, z.enum(["a"]).default("a").describe("New.")],
])("%s loses nothing, and is applied as it is", (_, before, after) => {
  const wanted = crdOf({ x: after });
  expect(planUpgrade(crdOf({ x: before }), wanted)).toEqual({ action: "apply", crd: wanted, kept: [] });
});

describe("an older release leaves the CRD alone", () => {
  const spec = z.object({});
  const both = { otherVersions: { v2: { spec } } };
  test.each([
    ["spec.a (v1)", crdOf({ a: text }), crdOf()],
    ["status.b (v1)", crdOf({}, { status: two }), crdOf({}, { status: one })],
    ["a (v1)", crdOf({}, { root: one }), crdOf()],
    ["the type of spec.a (v1)", crdOf({ a: text }), crdOf({ a: number })],
    ["the version v2", crdOf({}, both), crdOf()],
    [
      "serving the version v2",
      crdOf({}, both),
      crdOf({}, { otherVersions: { v2: { spec, served: false } } }),
    ],
    ["the conversion webhook", crdOf({}, { ...both, conversionWebhook }), crdOf({}, both)],
  ])("if it lacks %s", (part, installed, wanted) => {
    expect(planUpgrade(installed, wanted)).toEqual({ action: "leave", kept: [part] });
  });
});

test("a version that is not served can go, unless objects are stored in it", () => {
  const installed = crdOf({}, { otherVersions: { v0: { spec: one, served: false } } });
  expect(droppedBy(crdOf(), { ...installed, status: { storedVersions: ["v1"] } })).toEqual([]);
  expect(droppedBy(crdOf(), { ...installed, status: { storedVersions: ["v0", "v1"] } })).toEqual([
    "the version v0",
  ]);
});

test("with no conversion, every version gets what is kept and what is added", () => {
  const spec = z.object({ added: text });
  const upgrade = planUpgrade(
    crdOf({ a: text }),
    crdOf(spec.shape, { otherVersions: { v2: { spec, storage: true } } }),
  );
  expect(unconvertedIn(upgrade.crd)).toBeUndefined();

  const installed = crdOf(one.shape, { otherVersions: { v2: { spec: one, storage: true } } });
  const { crd } = planUpgrade(installed, crdOf(two.shape));
  expect(unconvertedIn(crd)).toBeUndefined();
  expect(crd.spec.versions.map(({ storage }) => storage)).toEqual([false, true]);
});

test("a later release still changes the validation of a CRD that was merged", () => {
  const merged = planUpgrade(crdOf({ a: text }), crdOf({ b: z.enum(["x"]) })).crd;
  const { crd } = planUpgrade(merged, crdOf({ b: z.enum(["x", "y"]) }));
  expect(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec).toMatchObject({
    required: ["b"],
    properties: { a: { type: "string" }, b: { enum: ["x", "y"] } },
  });
});

test("versions that would still differ are not merged", () => {
  const wanted = crdOf({ a: text.default("new") }, { version: "v2" });
  expect(planUpgrade(crdOf({ a: text.default("old") }), wanted)).toMatchObject({
    action: "refuse",
    problem: expect.stringContaining("the default of spec.a"),
  });
});

describe("versions with no conversion", () => {
  const between = (main: z.ZodType, other: z.ZodType, more = {}) =>
    unconvertedIn(crdOf({ x: main }, { otherVersions: { v2: { spec: z.object({ x: other }), ...more } } }));
  const defaulted = (value: string) => z.array(z.object({ a: text.default(value) }));

  test.each([
    ...LOSSES,
    ["the default of spec.x", text.default("a"), text.optional()],
    ["the default of spec.x[*].a", defaulted("a"), defaulted("b")],
  ])("may not differ in %s", (part, a, b) => {
    expect(between(a, b)).toContain(part);
    expect(between(b, a)).toContain(part);
  });

  test("may not differ in status, or in a stored version that is not served", () => {
    expect(between(text, text, { status: one })).toContain("v1 and v2 differ in status.a.");
    expect(between(one, two, { served: false, storage: true })).toContain("spec.x.b");
  });

  test("may differ in what loses and changes nothing", () => {
    expect(between(text.max(3).describe("Short."), text.optional(), { description: "New." })).toBeUndefined();
    expect(between(text.default("a"), text)).toBeUndefined();
    expect(between(one, two, { served: false })).toBeUndefined();
  });
});

test("a release that removes a field and adds a value to an enum is not taken for an older one", () => {
  const installed = crdOf({ old: text, list: z.array(z.object({ mode: z.enum(["a"]) })) });
  const upgrade = planUpgrade(installed, crdOf({ list: z.array(z.object({ mode: z.enum(["a", "b"]) })) }));
  const { spec } = upgrade.crd.spec.versions[0].schema.openAPIV3Schema.properties;
  expect(spec.properties.list.items.properties.mode.enum).toEqual(["a", "b"]);
  expect([spec.properties.old, spec.required]).toEqual([{ type: "string" }, ["list"]]);
});
