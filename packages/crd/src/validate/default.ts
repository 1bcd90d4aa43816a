import type { Problem } from "../finding/index.ts";
import type { OpenApiSchema } from "../input/index.ts";
import { decode } from "./decode.ts";
import { checkRules } from "./rules.ts";
import { checkSchema } from "./schema.ts";

/**
 * Checks a schema's default as the API server does when it is given the CRD: as written, without the defaults of its
 * own fields, and as its own old self. Paths start at the value.
 */
export function checkDefault(value: unknown, schema: OpenApiSchema): Problem[] {
  const problems: Problem[] = [];
  decode(value, schema, [], problems);
  checkSchema(value, schema, [], problems);
  if (problems.length === 0) checkRules(value, value, schema, problems);
  if (problems.length === 0) checkRules(value, undefined, schema, problems);
  return problems;
}
