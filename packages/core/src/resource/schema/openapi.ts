import { member } from "../../json/value.ts";

/** A CEL rule, which the API server evaluates on each write. */
export interface ValidationRule {
  rule: string;
  /** What the writer is told when the rule fails. */
  message?: string;
  /** A CEL expression that computes the message. */
  messageExpression?: string;
  /** The field to blame, from where the rule stands: `.minReplicas`. */
  fieldPath?: string;
  reason?: "FieldValueInvalid" | "FieldValueForbidden" | "FieldValueRequired" | "FieldValueDuplicate";
  /** Evaluates a rule that uses `oldSelf` on creation too, with `oldSelf` as a CEL optional. */
  optionalOldSelf?: boolean;
}

/** The part of OpenAPI that a CRD may use. */
export interface OpenApiSchema {
  type?: "object" | "array" | "string" | "integer" | "number" | "boolean";
  title?: string;
  description?: string;
  example?: unknown;
  default?: unknown;
  nullable?: boolean;
  enum?: unknown[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  items?: OpenApiSchema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, OpenApiSchema>;
  required?: string[];
  additionalProperties?: OpenApiSchema;
  maxProperties?: number;
  allOf?: OpenApiSchema[];
  anyOf?: OpenApiSchema[];
  not?: OpenApiSchema;
  "x-kubernetes-int-or-string"?: boolean;
  "x-kubernetes-preserve-unknown-fields"?: boolean;
  "x-kubernetes-embedded-resource"?: boolean;
  "x-kubernetes-list-type"?: "atomic" | "set" | "map";
  "x-kubernetes-list-map-keys"?: string[];
  "x-kubernetes-map-type"?: "atomic" | "granular";
  "x-kubernetes-validations"?: ValidationRule[];
}

/** Every keyword that the API server takes in a CRD's schema. */
export const KEYWORDS = [
  ...(["type", "title", "description", "example", "externalDocs", "default", "nullable", "enum"] as const),
  ...(["format", "pattern", "minLength", "maxLength", "items", "minItems", "maxItems"] as const),
  ...(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"] as const),
  ...(["properties", "required", "additionalProperties", "minProperties", "maxProperties"] as const),
  ...(["allOf", "anyOf", "oneOf", "not", "x-kubernetes-validations", "x-kubernetes-int-or-string"] as const),
  ...(["x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"] as const),
  ...(["x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type"] as const),
];

/** Keywords to write into a schema as they are. One that is `undefined` is removed. */
export type Keywords = { [Keyword in (typeof KEYWORDS)[number]]?: unknown };

/** The schema of a declared field. */
export function propertyOf(schema: OpenApiSchema, name: string): OpenApiSchema | undefined {
  return member(schema.properties ?? {}, name) as OpenApiSchema | undefined;
}

/** The schema of an object's field, or of a map's value. */
export function schemaAt(schema: OpenApiSchema | undefined, name: string): OpenApiSchema | undefined {
  return schema && (propertyOf(schema, name) ?? schema.additionalProperties);
}

/** The schema's CEL rules. */
export function rulesOf(schema: OpenApiSchema): ValidationRule[] {
  return schema["x-kubernetes-validations"] ?? [];
}

/** Adds a CEL rule after those that the schema has. */
export function addRule(schema: OpenApiSchema, rule: ValidationRule): void {
  schema["x-kubernetes-validations"] = [...rulesOf(schema), rule];
}

/** Adds a constraint whose keyword can stand only once in a schema. */
export function constrain<Key extends "pattern" | "multipleOf">(
  schema: OpenApiSchema,
  keyword: Key,
  value: OpenApiSchema[Key],
): void {
  if (schema[keyword] === undefined) schema[keyword] = value;
  else (schema.allOf ??= []).push({ [keyword]: value });
}

/** Whether the schema is of a string, a number or a boolean. */
export function isScalar(schema: OpenApiSchema): boolean {
  return schema.type !== undefined && schema.type !== "object" && schema.type !== "array";
}
