import { describe, expect, test } from "vitest";
import { z } from "zod";
import { k8s } from "./k8s.ts";
import { defineResource, onePerCrd } from "./resource.ts";
import { sensitiveFieldsOf } from "./sensitive.ts";

const names = { group: "example.com", version: "v1", kind: "Queue" };
const spec = z.object({ size: z.int() });
const old = z.object({ length: z.int(), key: z.string().check(k8s.sensitive()).optional() });
const Queue = defineResource({ ...names, spec, otherVersions: { v1beta1: { spec: old } } });
const { v1beta1 } = Queue.otherVersions;

const schemaOf = (definition: object) =>
  defineResource({ ...names, ...definition }).crd().spec.versions[0].schema.openAPIV3Schema;

describe("several versions", () => {
  test("each has the whole CRD, and its own names, schema and secrets", () => {
    expect(v1beta1.crd()).toEqual(Queue.crd());
    expect(Queue.crd().spec.versions).toMatchObject([
      { name: "v1", served: true, storage: true },
      { name: "v1beta1", served: true, storage: false },
    ]);
    expect(v1beta1).toMatchObject({ apiVersion: "example.com/v1beta1", plural: "queues" });
    const object = { spec: { length: 1 } };
    expect([Queue.parse(object).valid, v1beta1.parse(object).valid]).toEqual([false, true]);
    expect([sensitiveFieldsOf(Queue), sensitiveFieldsOf(v1beta1)]).toEqual([[], [["spec", "key"]]]);
  });

  test("they count as one CRD, and a second definition of it is refused", () => {
    expect(onePerCrd([Queue, v1beta1])).toEqual([Queue]);
    const Apart = defineResource({ ...names, version: "v2", spec });
    expect(() => onePerCrd([Queue, Apart])).toThrow("defined twice, as v1 and as v2");
  });
});

test.for([
  [
    { otherVersions: { v2: { spec: z.object({ at: z.date() }) } } },
    "otherVersions.v2.spec.at: JSON has no dates",
  ],
  [{ otherVersions: { v1: { spec } } }, "v1 is the resource's own version"],
  [{ otherVersions: { V2: { spec } } }, 'otherVersions: "V2" is not valid'],
  [{ otherVersions: { v2: { spec, plural: "a" } } }, 'otherVersions.v2: There is no option "plural"'],
  [{ otherVersions: [{ spec }] }, "Give each version by its name"],
  [{ otherVersions: { v2: { spec, storage: true }, v3: { spec, storage: true } } }, "Only one version"],
  [{ versionOrder: ["v1", "v2"] }, "versionOrder: It must name each version once: v1."],
  [{ subresources: false }, "set managesStatus: false"],
  [{ root: z.object({ spec }) }, "root.spec: Declare it with the option spec"],
  [{ root: z.string() }, "root: It must be a z.object()"],
  [{ spec: spec.check(k8s.openApi({ $ref: "a" })) }, 'A CRD has no keyword "$ref"'],
  [{ spec: spec.check(k8s.openApi({ example: new Date() })) }, "needs an object of JSON values"],
])("mistake %# is refused: $1", ([options, message]) => {
  expect(() => defineResource({ ...names, spec, ...options })).toThrow(message);
});

test("a root adds fields and rules to the usual ones, and its secrets are found", () => {
  const root = z.object({ token: z.string().check(k8s.sensitive()) }).check(k8s.rule("self.token != ''"));
  const schema = schemaOf({ spec, root });
  expect(Object.keys(schema.properties)).toEqual([
    "apiVersion",
    "kind",
    "metadata",
    "token",
    "spec",
    "status",
  ]);
  expect(schema).toMatchObject({
    required: ["token", "spec"],
    "x-kubernetes-validations": [{ rule: "self.token != ''" }],
  });
  expect(sensitiveFieldsOf(defineResource({ ...names, root }))).toEqual([["token"]]);
});

test("k8s.openApi() sets and removes keywords", () => {
  const size = z.int32().check(k8s.openApi({ maximum: undefined, not: { enum: [7] } }));
  expect(schemaOf({ spec: z.object({ size }) }).properties.spec.properties.size).toEqual({
    type: "integer",
    format: "int32",
    minimum: -(2 ** 31),
    not: { enum: [7] },
  });
});

test("a verbatim kind can still leave its status to Trimtab", () => {
  const { properties } = schemaOf({ verbatim: true, spec, status: spec });
  expect(properties.spec.properties.size).toEqual({ type: "integer", format: "int64" });
  expect(Object.keys(properties.status.properties)).toEqual(["size", "observedGeneration", "conditions"]);
  expect(properties.status.required).toBeUndefined();
});
