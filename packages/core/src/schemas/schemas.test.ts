import { expect, test } from "vitest";
import { z } from "zod";
import { toOpenApi } from "../resource/schema/convert.ts";
import * as schemas from "./index.ts";

const { Container, JobTemplateSpec, LabelSelector, PodTemplateSpec, ServiceSpec } = schemas;
const convert = (schema: z.ZodType) => toOpenApi(schema, "spec");

function defaultsIn(value: unknown, name = ""): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) =>
    key === "default" ? [`${name}=${String(member)}`] : defaultsIn(member, key),
  );
}

test("a CRD can express every schema", () => {
  expect(convert(z.object({ ...schemas })).problems).toEqual([]);
});

test("every schema can be reshaped", () => {
  for (const schema of Object.values<z.ZodObject>(schemas)) {
    const [first = ""] = Object.keys(schema.shape);
    const picked = schema.partial().pick({ [first]: true });
    expect(picked.extend({ [first]: z.int() }).parse({ [first]: 1 })).toEqual({ [first]: 1 });
  }
});

test("an atomic type stays atomic, whatever is made of it", () => {
  const made = [
    LabelSelector,
    LabelSelector.describe("The Pods.").optional(),
    LabelSelector.default({}),
    LabelSelector.pick({ matchLabels: true }).partial(),
    LabelSelector.extend({ all: z.boolean() }),
  ];
  for (const schema of made) expect(convert(schema).schema["x-kubernetes-map-type"]).toBe("atomic");
  expect(convert(Container).schema["x-kubernetes-map-type"]).toBeUndefined();
});

test("only the keys of lists have defaults", () => {
  const { schema } = convert(z.object({ JobTemplateSpec, ServiceSpec }));
  expect(new Set(defaultsIn(schema))).toEqual(new Set(["protocol=TCP", "name="]));
  expect(schemas.LocalObjectReference.parse({})).toEqual({});
});

test("a template as kubectl and older servers write it parses, and has no null left", () => {
  const template = { metadata: { creationTimestamp: null }, spec: { containers: [{ name: "web" }] } };
  expect(PodTemplateSpec.parse(template)).toEqual({ ...template, metadata: {} });
});
