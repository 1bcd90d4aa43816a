import { expect, test } from "vitest";
import type { Crd, OpenApiSchema, ValidationRule } from "../input/index.ts";
import { checkDefault, validateManifest } from "./index.ts";

const crdOf = (spec: OpenApiSchema): Crd => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "websites.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Website", plural: "websites" },
    versions: [
      { name: "v1", served: true, schema: { openAPIV3Schema: { type: "object", properties: { spec } } } },
      { name: "v0", served: false },
    ],
  },
});
const head = { apiVersion: "example.com/v1", kind: "Website", metadata: { name: "a" } };
const properties = {
  replicas: { type: "integer", default: 1 },
  tier: { type: "string", enum: ["Gold", "Silver"] },
};
const site = { type: "object", properties };
const ruled = (...rules: ValidationRule[]) => ({ ...site, "x-kubernetes-validations": rules });

const said = (fields: object, schema: OpenApiSchema = site) =>
  validateManifest({ ...head, ...fields }, [crdOf(schema)]).problems.map(
    ({ severity, path, message }) => `${severity} ${path.join(".")}: ${message}`,
  );

test.each([
  [{ spec: { relpicas: 1 } }, 'error spec.relpicas: Unknown field "relpicas". Did you mean "replicas"?'],
  [{ spec: { colour: 1 } }, 'error spec.colour: Unknown field "colour".'],
  [{ spec: JSON.parse('{"__proto__": 1}') }, 'error spec.__proto__: Unknown field "__proto__".'],
  [
    { spec: { tier: "gold" } },
    'error spec.tier: Must be one of "Gold", "Silver", not "gold". Did you mean "Gold"?',
  ],
  [{ spec: { tier: true } }, "error spec.tier: Must be a string, not true. Put it in quotes."],
  [{ metadata: {} }, "error metadata.name: The object needs a name, or a generateName."],
  [
    { metadata: { name: "a", namespace: "A" } },
    'error metadata.namespace: "A" is not allowed: it must be at most 63 lower-case letters, digits or "-", with a letter or digit at each end.',
  ],
  [{ kind: "website" }, 'error kind: There is no kind "website". Did you mean "Website"?'],
  [{ kind: "Pod." }, 'error kind: There is no kind "Pod.".'],
  [{ spec: { tier: { a: 1 } } }, "error spec.tier: Must be a string, not an object."],
  [{ kind: undefined }, "error kind: A manifest needs a kind."],
  [
    { apiVersion: "example.com/v0" },
    'error apiVersion: Website is not served as "example.com/v0". Use example.com/v1.',
  ],
  [
    { kind: "Websites" },
    'note kind: Not checked, since no CRD was given for "Websites" of "example.com/v1". Did you mean "Website"?',
  ],
])("%j is explained", (fields, message) => expect(said(fields)).toEqual([message]));

test("a broken rule has its message and its field, and sees defaults", () => {
  const rule = "self.replicas > 1";
  const schema = ruled(
    { rule },
    {
      rule,
      message: "Too few",
      messageExpression: "'Only ' + string(self.replicas)",
      fieldPath: ".replicas",
    },
    { rule, message: "Too few", messageExpression: "self.tier", fieldPath: "['a.b'].c" },
    { rule: "self.tier == 'Gold'" },
    { rule: "self == oldSelf && false" },
  );
  expect(said({ spec: {} }, schema)).toEqual([
    "error spec: Breaks the rule self.replicas > 1",
    "error spec.replicas: Only 1",
    "error spec.a.b.c: Too few",
    "error spec: The rule cannot be decided (no such key: tier): self.tier == 'Gold'",
  ]);
});

test("a rule that cannot be evaluated is noted once, however many items it is on", () => {
  expect(said({ spec: [{}, {}] }, { type: "array", items: ruled({ rule: "self.shiny()" }) })).toEqual([
    "note spec.0: Not checked, since Trimtab does not know the function shiny(): self.shiny()",
  ]);
});

test("the manifest is left as it was", () => {
  const spec = { tier: null };
  expect(said({ spec })).toEqual([]);
  expect(spec).toEqual({ tier: null });
});

test("a default is checked as written, with its rules", () => {
  const codes = (value: unknown, schema: OpenApiSchema) =>
    checkDefault(value, schema).map(({ code }) => code);
  expect(codes({ replicas: 2 }, ruled({ rule: "self.replicas > 1" }))).toEqual([]);
  expect(codes({ replicas: 1 }, ruled({ rule: "self.replicas > 1" }))).toEqual(["rule"]);
  expect(codes({ extra: 1 }, { ...site, required: ["replicas"] })).toEqual(["unknown-field", "required"]);
});
