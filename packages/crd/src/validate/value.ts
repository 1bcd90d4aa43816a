import type { Problem } from "../finding/index.ts";
import type { OpenApiSchema } from "../input/index.ts";
import { checkRules } from "./rules.ts";
import { checkSchema } from "./schema.ts";

/** Checks a value that is already pruned and defaulted against its schema and the CEL rules in it. */
export function checkValue(value: unknown, schema: OpenApiSchema): Problem[] {
  const problems: Problem[] = [];
  checkSchema(value, schema, [], problems);
  checkRules(value, undefined, schema, problems);
  return problems;
}

// Rules are compiled once for each copy of a schema.
const roots = new WeakMap<OpenApiSchema, OpenApiSchema>();

/** The schema for a whole object, which has `apiVersion`, `kind` and `metadata` just as an embedded one has. */
export function asRoot(schema: OpenApiSchema): OpenApiSchema {
  const root = roots.get(schema) ?? { ...schema, "x-kubernetes-embedded-resource": true };
  roots.set(schema, root);
  return root;
}
