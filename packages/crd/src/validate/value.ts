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
