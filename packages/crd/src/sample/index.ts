// A first object of a kind, made from its schema.
import type { Crd, OpenApiSchema } from "../input/index.ts";
import { validateManifest } from "../validate/index.ts";
import { numberFor, stringFor } from "./scalars.ts";

const MOST_VALUES = 2000;
const SET_BY_OTHERS = ["apiVersion", "kind", "metadata", "status"];

/** A manifest, and the count of errors that its author has to mend, such as those of CEL rules. */
export interface Sample {
  readonly manifest: Record<string, unknown>;
  readonly errors: number;
}

/** An object in the stored version. It has the optional fields of its spec too, unless they make it invalid. */
export function sampleOf(crd: Crd): Sample {
  const { group, names, versions } = crd.spec;
  const served = versions.filter((it) => it.served !== false);
  const version = served.find(({ storage }) => storage) ?? served[0] ?? versions[0];
  const root = version?.schema?.openAPIV3Schema ?? {};
  const attempt = (optionalLevels: number): Sample => {
    const budget = { left: MOST_VALUES };
    const fields = Object.entries(root.properties ?? {})
      .filter(([name]) => name === "spec" || (root.required?.includes(name) && !SET_BY_OTHERS.includes(name)))
      .map(([name, schema]) => [name, valueFor(schema, 0, optionalLevels, budget)] as const);
    const manifest = {
      apiVersion: `${group}/${version?.name ?? "v1"}`,
      kind: names.kind,
      metadata: { name: "example" },
      ...Object.fromEntries(fields),
    };
    const { problems } = validateManifest(manifest, [crd]);
    return { manifest, errors: problems.filter(({ severity }) => severity === "error").length };
  };
  const [full, least] = [attempt(1), attempt(0)];
  return full.errors <= least.errors ? full : least;
}

// `index` tells the items of a list apart, since it may be a set or have keys.
function valueFor(schema: OpenApiSchema, index: number, levels: number, budget: { left: number }): unknown {
  budget.left -= 1;
  const given = index === 0 ? (schema.example ?? schema.default) : undefined;
  if (given !== undefined) return structuredClone(given);
  if (schema.enum?.length) return structuredClone(schema.enum[index % schema.enum.length]);
  if (schema["x-kubernetes-int-or-string"]) return index + 1;
  const indexes = (count: number) => [...Array(Math.max(0, Math.min(count, budget.left))).keys()];
  switch (schema.type ?? "object") {
    case "string":
      return stringFor(schema, index);
    case "integer":
    case "number":
      return numberFor(schema, index);
    case "boolean":
      return index === 0;
    case "array":
      return indexes(Math.min(Math.max(schema.minItems ?? 1, 1), schema.maxItems ?? Infinity)).flatMap(
        (it) => (budget.left > 0 ? [valueFor(schema.items ?? {}, it, 0, budget)] : []),
      );
  }
  const { properties = {}, additionalProperties: values, minProperties = 0 } = schema;
  if (typeof values === "object") {
    const keys = indexes(Math.min(Math.max(minProperties, 1), schema.maxProperties ?? Infinity));
    return Object.fromEntries(keys.map((it) => [`key${it || ""}`, valueFor(values, it, 0, budget)]));
  }
  const required = [schema, schema.oneOf?.[0], schema.anyOf?.[0]].flatMap((it) => it?.required ?? []);
  const isFull = levels > 0 && !schema.oneOf;
  const fields = Object.entries(properties)
    .filter(([name], place) => isFull || required.includes(name) || place < minProperties - required.length)
    .map(([name, field]) => [name, valueFor(field, index, levels - 1, budget)] as const);
  const embedded = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "example" } };
  return { ...Object.fromEntries(fields), ...(schema["x-kubernetes-embedded-resource"] && embedded) };
}
