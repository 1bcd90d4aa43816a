// Strings, numbers and booleans as Zod schemas.
import type { OpenApiSchema } from "../input/index.ts";
import { call, chain, json, type Call, type Chain } from "./code.ts";
import type { Keywords } from "./keywords.ts";
import type { Parts } from "./parts.ts";
import { regexLiteral } from "./pattern.ts";

/** A schema of one of the three scalar types. */
export function scalar(schema: OpenApiSchema, keywords: Keywords, parts: Parts): Chain {
  const listed = allowedValues(schema, keywords);
  if (listed) return listed;
  if (schema.type === "boolean") return chain("z", call("boolean"));
  if (schema.type === "string") return string(schema, keywords);

  const checks = bounds(schema, keywords);
  if (schema.type === "number") return chain("z", call("number"), ...checks);
  if (schema.format === "int32" || schema.format === "int64") {
    keywords.take("format");
    return chain("z", call(schema.format === "int32" ? "int32" : "int"), ...checks);
  }
  if (schema.format) return chain("z", call("int"), ...checks);
  const formatless = chain("z", call("int"), call("check", openApi({ format: undefined })));
  return chain(parts.share(formatless, ["Integer"]), ...checks);
}

/** A schema with `x-kubernetes-int-or-string`. */
export function intOrString(schema: OpenApiSchema, keywords: Keywords): Chain {
  keywords.take("x-kubernetes-int-or-string");
  keywords.implied("anyOf", [{ type: "integer" }, { type: "string" }]);
  const pattern = regex(schema, keywords);
  if (pattern.length === 0) return chain("k8s", call("intOrString"));
  const items = [chain("z", call("int")), chain("z", call("string"), ...pattern)];
  return chain("z", call("union", { is: "list", items }));
}

/** The check that writes keywords as they are. */
export function openApi(keywords: Record<string, unknown>): Chain {
  return chain("k8s", call("openApi", json(keywords)));
}

/** `.min()` and `.max()` for the length of a string or a list. */
export function lengths(schema: OpenApiSchema, keywords: Keywords, of: "Length" | "Items"): Call[] {
  // The server takes bounds that nothing fits, and Trimtab would not.
  if ((schema[`min${of}`] ?? 0) > (schema[`max${of}`] ?? Infinity)) return [];
  return (["min", "max"] as const)
    .filter((side) => Number.isSafeInteger(schema[`${side}${of}`]) && Number(schema[`${side}${of}`]) >= 0)
    .map((side) => call(side, json(keywords.take(`${side}${of}`))));
}

function allowedValues({ type, enum: listed = [] }: OpenApiSchema, keywords: Keywords): Chain | undefined {
  const values = [...new Set(listed)].filter((value) => value !== null);
  const fits = (value: unknown) => (type === "integer" ? Number.isSafeInteger(value) : typeof value === type);
  if (type === "number" || values.length === 0 || !values.every(fits)) return undefined;
  keywords.implied("enum", values);
  if (values.length === 1) return chain("z", call("literal", json(values[0])));
  // z.enum() keeps its values as an object's keys, where those that look like numbers change places.
  const isWords = values.every((value) => typeof value === "string" && !/^\d+$|^__proto__$/.test(value));
  return chain("z", call(isWords ? "enum" : "literal", json(values)));
}

function string(schema: OpenApiSchema, keywords: Keywords): Chain {
  const checks = [...lengths(schema, keywords, "Length"), ...regex(schema, keywords)];
  if (schema.format !== "date-time") return chain("z", call("string"), ...checks);
  keywords.take("format");
  return chain("z.iso", call("datetime", json({ offset: true })), ...checks);
}

function regex({ pattern = "" }: OpenApiSchema, keywords: Keywords): Call[] {
  const literal = regexLiteral(pattern);
  if (!literal) return [];
  keywords.take("pattern");
  return [call("regex", literal)];
}

function bounds(schema: OpenApiSchema, keywords: Keywords): Call[] {
  const { minimum, maximum, multipleOf = 0 } = schema;
  if ((minimum ?? -Infinity) > (maximum ?? Infinity)) return [];
  const calls: Call[] = [];
  if (minimum !== undefined) {
    calls.push(call(keywords.take("exclusiveMinimum") ? "gt" : "min", json(keywords.take("minimum"))));
  }
  if (maximum !== undefined) {
    calls.push(call(keywords.take("exclusiveMaximum") ? "lt" : "max", json(keywords.take("maximum"))));
  }
  if (Number.isSafeInteger(multipleOf) && multipleOf > 0) {
    calls.push(call("multipleOf", json(keywords.take("multipleOf"))));
  }
  return calls;
}
