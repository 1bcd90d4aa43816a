import type { z } from "zod";
import { setMember } from "../../json/value.ts";
import { guardPresence } from "./extensions.ts";
import type { OpenApiSchema } from "./openapi.ts";
import { checksOf, definitionOf, elementOf, fieldOf, refuse } from "./place.ts";
import type { Convert, Place, Schema } from "./place.ts";

type ObjectDefinition = z.core.$ZodObjectDef & { atomic?: true };

/** Does what `k8s.atomic()` does without being a check, since Zod refuses `.pick()` on an object with checks. */
export function asAtomic(schema: z.ZodObject): z.ZodObject {
  const definition: ObjectDefinition = { ...schema.def, atomic: true };
  return schema.clone(definition);
}

/** Converts `z.object()`, `z.strictObject()` and `z.looseObject()`. */
export function convertObject(definition: ObjectDefinition, place: Place, convert: Convert): OpenApiSchema {
  const schema = convertShape(definition, place, convert);
  return definition.atomic ? { ...schema, "x-kubernetes-map-type": "atomic" } : schema;
}

function convertShape({ shape, catchall }: ObjectDefinition, place: Place, convert: Convert): OpenApiSchema {
  const fields = Object.entries(shape);
  // The server drops unknown fields before it stores an object, so a strict object needs nothing more.
  if (!catchall || definitionOf(catchall).type === "never") return convertFields(fields, place, convert);

  const rest = convertMap(catchall, place, convert);
  if (fields.length === 0) return rest;
  if (rest.additionalProperties) {
    refuse(place, "A CRD cannot mix named fields with .catchall(). Move the rest into a z.record() field.");
  }
  return { ...convertFields(fields, place, convert), "x-kubernetes-preserve-unknown-fields": true };
}

/** Converts `z.record()`: a map if its keys are any strings, an object if they are listed. */
export function convertRecord(
  definition: z.core.$ZodRecordDef,
  place: Place,
  convert: Convert,
): OpenApiSchema {
  const { keyType, valueType } = definition;
  const key = definitionOf(keyType);
  if (key.type === "string" && checksOf(keyType).length === 0) {
    return place.verbatim
      ? { type: "object", additionalProperties: convert(valueType, elementOf(place)) }
      : convertMap(valueType, place, convert);
  }

  const names = convert(keyType, place).enum;
  if (!names?.every((name) => typeof name === "string") || definition.mode === "loose") {
    const rule = `k8s.rule("self.all(key, key.matches('…'))")`;
    return refuse(place, `A CRD cannot constrain a map's keys. Use z.string() keys, with ${rule}.`);
  }
  const isPartial = !keyType._zod.values || ("partial" in definition && definition.partial === true);
  return convertFields(
    names.map((name) => [name, valueType]),
    place,
    convert,
    isPartial,
  );
}

function convertFields(
  fields: [string, Schema][],
  place: Place,
  convert: Convert,
  allOptional = false,
): OpenApiSchema {
  const properties: Record<string, OpenApiSchema> = {};
  for (const [name, field] of fields) setMember(properties, name, convert(field, fieldOf(place, name)));
  // A field that is no Zod schema at all has just been refused.
  const required = fields.filter(([, field]) => !allOptional && !field?._zod?.optin).map(([name]) => name);

  const schema: OpenApiSchema = { type: "object", properties, ...(required.length > 0 && { required }) };
  if (place.verbatim && fields.length === 0) delete schema.properties;
  for (const [name, field] of Object.entries(properties)) guardPresence(schema, name, field, place);
  return schema;
}

function convertMap(values: Schema, place: Place, convert: Convert): OpenApiSchema {
  const additionalProperties = convert(values, elementOf(place));
  return !additionalProperties.type && additionalProperties["x-kubernetes-preserve-unknown-fields"]
    ? { type: "object", "x-kubernetes-preserve-unknown-fields": true }
    : { type: "object", additionalProperties };
}
