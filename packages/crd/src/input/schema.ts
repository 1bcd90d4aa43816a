// The ways from a schema to those below it.
import type { OpenApiSchema } from "./types.ts";

/** The schema of one of an object's fields, if it declares that field. */
export function propertyOf({ properties }: OpenApiSchema, name: string): OpenApiSchema | undefined {
  return properties && Object.hasOwn(properties, name) ? properties[name] : undefined;
}

/** The schema of a map's values. */
export function valuesOf({ additionalProperties }: OpenApiSchema): OpenApiSchema | undefined {
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

/** The schema of an object's member, if it has one. */
export function schemaOf(schema: OpenApiSchema, name: string): OpenApiSchema | undefined {
  return propertyOf(schema, name) ?? valuesOf(schema);
}

/** The schema of a list's items, unless there is one for each position, which no CRD may have. */
export function itemsOf({ items }: OpenApiSchema): OpenApiSchema | undefined {
  return Array.isArray(items) ? undefined : items;
}
