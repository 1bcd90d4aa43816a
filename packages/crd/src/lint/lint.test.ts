// Whether the server agrees is tested in e2e/crd. This is about places, words, advice and limits.
import fc from "fast-check";
import { expect, test } from "vitest";
import { lintCrd } from "./index.ts";

const ROOT = "spec.versions.0.schema.openAPIV3Schema.";
const STRING = { type: "string" };

function crdWith(properties: object, version: object = {}) {
  const schema = { openAPIV3Schema: { type: "object", properties } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "cups.example.com" },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { kind: "Cup", plural: "cups" },
      versions: [{ name: "v1", served: true, storage: true, schema, ...version }],
    },
  };
}

const found = (crd: Record<string, unknown>) =>
  lintCrd({ value: crd }).map(
    ({ severity, code, path }) => `${severity} ${code} ${path.join(".").replace(ROOT, "")}`,
  );
const ruled = (rule: string) => ({ "x-kubernetes-validations": [{ rule }] });

test("a plain CRD has nothing to be said about it", () => {
  expect(found(crdWith({ a: STRING }))).toEqual([]);
});

test("bounds that keep lists out of a string leave its values valid", () => {
  expect(found(crdWith({ a: { ...STRING, format: "date-time", minItems: 1, maxItems: 0 } }))).toEqual([]);
});

test.each([
  [{}, "error not-structural properties.a", "needs a type"],
  [{ ...STRING, maxlength: 1 }, "error unknown-field properties.a.maxlength", 'Did you mean "maxLength"?'],
  [{ ...STRING, description: true }, "error wrong-type properties.a.description", "Put it in quotes"],
  [{ ...STRING, pattern: "(?!a)" }, "error bad-pattern properties.a.pattern", "no lookaround"],
  [{ ...STRING, $ref: "#/b" }, "error forbidden-keyword properties.a.$ref", "Write the schema out"],
  [
    { type: "array", items: STRING, default: ["b", 1] },
    "error bad-default properties.a.default.1",
    "Must be a string",
  ],
  [
    { type: "array", items: { ...STRING, patern: "a" } },
    "warning unknown-field properties.a.items.patern",
    "drop it",
  ],
  [
    { type: "object", additionalProperties: { ...STRING, default: 1 } },
    "warning bad-default properties.a.additionalProperties.default",
    "Must be a string",
  ],
  [{ type: "object", required: ["b"] }, "warning unsatisfiable properties.a.required.0", "not in properties"],
  [
    { ...STRING, minLength: 2, maxLength: 1 },
    "warning unsatisfiable properties.a.minLength",
    "no value is valid",
  ],
])("%j gives one problem, at its cause", (a, problem, words) => {
  expect(found(crdWith({ a }))).toEqual([problem]);
  expect(lintCrd({ value: crdWith({ a }) })[0]?.message).toContain(words);
});

test("a status and its subresource are advised to come together", () => {
  const [status, subresources] = [{ type: "object" }, { status: {} }];
  expect(found(crdWith({ status }))).toEqual(["warning no-status-subresource properties.status"]);
  expect(found(crdWith({}, { subresources }))).toEqual([
    "warning no-status-schema spec.versions.0.subresources.status",
  ]);
  expect(found(crdWith({ status }, { subresources }))).toEqual([]);
});

test("a column that leads nowhere is advised against", () => {
  const additionalPrinterColumns = [".a", ".metadata.name", ".b"].map((jsonPath) => ({
    name: "A",
    type: "string",
    jsonPath,
  }));
  expect(found(crdWith({ a: STRING }, { additionalPrinterColumns }))).toEqual([
    "warning no-such-field spec.versions.0.additionalPrinterColumns.2.jsonPath",
  ]);
});

test("a list that rules run over is advised once to have a limit, and the limits of the check are noted once", () => {
  const list = { type: "array", items: { ...STRING, ...ruled("self != ''") } };
  const plain = { type: "array", items: STRING };
  const crd = crdWith({
    a: { ...list, ...ruled("self.all(x, x != '')") },
    b: { ...list, maxItems: 3 },
    c: { type: "object", properties: { d: plain, e: plain }, ...ruled("self.d.all(x, x != 'self.e.all(')") },
  });
  expect(found(crd)).toEqual([
    "note cel-not-checked properties.a.x-kubernetes-validations",
    "warning unbounded properties.a",
    "warning unbounded properties.c.properties.d",
  ]);
});

test("a v1beta1 CRD gets one message, and not one for each old field", () => {
  const crd = { apiVersion: "apiextensions.k8s.io/v1beta1", spec: { version: "v1", validation: {} } };
  expect(found(crd)).toEqual(["error bad-api-version apiVersion"]);
});

test("advice never crowds out an error", () => {
  const many = Array.from(
    { length: 1500 },
    (_, index) => [`a${index}`, { type: "object", required: ["b"] }] as const,
  );
  const problems = found(crdWith({ ...Object.fromEntries(many), last: {} }));
  expect([problems.length, problems[0], problems.at(-1)]).toEqual([
    1001,
    "error not-structural properties.last",
    "note too-many ",
  ]);
});

test("a schema without end is refused", () => {
  const endless: Record<string, unknown> = { type: "array" };
  endless.items = endless;
  expect(lintCrd({ value: crdWith({ endless }) }).map(({ code }) => code)).toEqual(["too-deep"]);
});

test("no schema makes it throw", () => {
  const keyword = fc.constantFrom(
    "type",
    "items",
    "properties",
    "additionalProperties",
    "default",
    "anyOf",
    "not",
    "constructor",
    "__proto__",
  );
  const { value } = fc.letrec<{ value: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 1, "object", "array", []),
      fc.dictionary(keyword, tie("value"), { maxKeys: 3 }),
      fc.tuple(tie("value")),
    ),
  }));
  fc.assert(
    fc.property(value, (a) => lintCrd({ value: crdWith({ a }) }).every(({ message }) => message.length > 0)),
    { seed: 1, numRuns: 2000 },
  );
});
