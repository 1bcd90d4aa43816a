import { expect, test } from "vitest";
import { sampleOf } from "./index.ts";

const sample = (spec) =>
  sampleOf({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "carts.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Cart", plural: "carts" },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", ...spec } } } },
        },
      ],
    },
  });

test.each([
  [{ type: "string", enum: ["a", "b"], default: "b" }, "b"],
  [{ type: "string", format: "date" }, "2030-01-01"],
  [{ type: "string", pattern: "^\\d+(Mi|Gi)$" }, "1Gi"],
  [{ type: "string", maxLength: 3 }, "exa"],
  [{ type: "integer", minimum: 10, exclusiveMinimum: true, multipleOf: 5 }, 15],
  [{ type: "number", minimum: 0, maximum: 1, exclusiveMinimum: true, exclusiveMaximum: true }, 0.5],
  [{ type: "array", minItems: 2, "x-kubernetes-list-type": "set", items: { type: "integer" } }, [1, 2]],
  [{ type: "object", additionalProperties: { type: "boolean" } }, { key: true }],
])("a field of %j is valid", (field, value) => {
  const { manifest, errors } = sample({ required: ["field"], properties: { field } });
  expect([manifest.spec, errors]).toEqual([{ field: value }, 0]);
});

test("optional fields are left out if they break a rule, and what cannot be met is counted", () => {
  const properties = { a: { type: "string" }, b: { type: "string" } };
  const rules = (rule) => ({ properties, "x-kubernetes-validations": [{ rule }] });
  expect(sample({ properties }).manifest.spec).toEqual({ a: "example", b: "example" });
  expect(sample(rules("!(has(self.a) && has(self.b))")).manifest.spec).toEqual({});
  expect(sample(rules("has(self.a) && self.a == 'x'")).errors).toBe(1);
});

test("a huge minItems gives a bounded sample", () => {
  const list = (items) => ({ type: "array", minItems: 1e9, items });
  const { manifest } = sample({ required: ["a"], properties: { a: list(list({ type: "integer" })) } });
  expect(JSON.stringify(manifest).length).toBeLessThan(20_000);
});
