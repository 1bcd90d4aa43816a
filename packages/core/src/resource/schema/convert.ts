// Zod's own JSON Schema output is not structural, and leaves out what it cannot say. This walk allows only
// what it knows to mean the same to the API server, and refuses the rest by path.
import { z } from "zod";
import type { FieldPattern } from "../../json/value.ts";
import { extensionOf } from "../k8s.ts";
import type { Problem } from "../names.ts";
import { applyChecks } from "./checks.ts";
import { applyDefault, isPlainJson, refuseVaryingDefaults } from "./defaults.ts";
import { convertDiscriminatedUnion } from "./discriminated-union.ts";
import { convertObject, convertRecord } from "./objects.ts";
import type { OpenApiSchema } from "./openapi.ts";
import {
  checksOf,
  definitionOf,
  elementOf,
  refuse,
  type Findings,
  type Place,
  type Schema,
} from "./place.ts";
import { applyPattern } from "./strings.ts";
import { convertUnion, convertValues } from "./unions.ts";

const MAX_DEPTH = 128;

const NO_TRANSFORM =
  "The API server cannot run a transform. Declare the stored form, and convert it in reconcile.";
const NO_RECURSION =
  "A CRD cannot be recursive. Write out a fixed number of levels, or use z.json() from here on.";

const REFUSALS: Partial<Record<string, string>> = {
  date: "JSON has no dates. Use z.iso.datetime().",
  bigint: "JSON has no bigint. Use z.int(), or a string for numbers above 2^53.",
  tuple: "The items of a list in a CRD share one schema. Use z.object(), or z.array() with .length().",
  map: "JSON has no Map. Use z.record().",
  set: "JSON has no Set. Use z.array() with .check(k8s.unique()).",
  intersection: "A CRD cannot intersect schemas. Join objects with .extend().",
  catch: "The API server refuses a bad value and cannot replace it, as .catch() does. Use .default().",
  null: "A field of a CRD needs a type. Use .nullable() on one.",
  custom: "The API server cannot run z.custom(). Describe the value with Zod's own types, or use z.json().",
  pipe: NO_TRANSFORM,
  transform: NO_TRANSFORM,
};

/** A part of an object's schema, what is wrong with it, and which of its fields hold secrets. */
export interface SchemaPart {
  schema?: OpenApiSchema;
  problems: Problem[];
  sensitive: FieldPattern[];
}

/** Converts a Zod schema to a structural one. The result is of use only if there are no problems. */
export function toOpenApi(
  schema: Schema,
  path: string,
  verbatim = false,
  refined = false,
): Required<SchemaPart> {
  const findings: Findings = { problems: [], defaults: [], sensitive: [], tooDeep: false };
  const top = { path, steps: [path], ancestors: [], inUnkeyedList: false, verbatim, refined, findings };
  const converted = convert(schema, top);
  refuseVaryingDefaults(findings);
  return { schema: converted, problems: findings.problems, sensitive: findings.sensitive };
}

function convert(schema: Schema, outer: Place): OpenApiSchema {
  const { findings, ancestors } = outer;
  if (!(schema instanceof z.core.$ZodType)) {
    return refuse(
      outer,
      'This is not a Zod 4 schema. Build one with the z from "trimtab", as in z.string().',
    );
  }
  if (findings.tooDeep) return {};
  if (ancestors.includes(schema)) return refuse(outer, NO_RECURSION);
  if (ancestors.length >= MAX_DEPTH) {
    findings.tooDeep = true;
    return refuse(outer, `The schema is more than ${MAX_DEPTH} levels deep. ${NO_RECURSION}`);
  }

  const place = { ...outer, ancestors: [...ancestors, schema] };
  const converted = convertType(schema, place);
  // An empty schema stands for a type that was refused. Its checks would only add noise.
  if (Object.keys(converted).length === 0) return converted;
  applyChecks(converted, checksOf(schema), place);
  applyMetadata(converted, schema, place);
  // The server holds null to `enum` too, and never finds it there. It does not look into `allOf` for a null.
  if (converted.nullable && converted.enum && !place.verbatim) {
    (converted.allOf ??= []).push({ enum: converted.enum });
    delete converted.enum;
  }
  return converted;
}

function convertType(schema: Schema, place: Place): OpenApiSchema {
  const definition = definitionOf(schema);
  if ("coerce" in definition && definition.coerce && !REFUSALS[definition.type]) {
    return refuse(place, `The API server does not coerce values. Use z.${definition.type}().`);
  }

  switch (definition.type) {
    case "string":
    case "number":
    case "boolean":
      return { type: definition.type };
    case "template_literal": {
      const converted: OpenApiSchema = { type: "string" };
      applyPattern(converted, (schema as z.core.$ZodTemplateLiteral)._zod.pattern, place);
      return converted;
    }
    case "enum":
    case "literal":
      return convertValues([...(schema._zod.values ?? [])], place);
    case "any":
    case "unknown":
      return freeForm(place);
    case "object":
      return convertObject(definition, place, convert);
    case "record":
      return convertRecord(definition, place, convert);
    case "array": {
      const inUnkeyedList = place.inUnkeyedList || !isKeyed(place);
      return { type: "array", items: convert(definition.element, { ...elementOf(place), inUnkeyedList }) };
    }
    case "union":
      return "discriminator" in definition
        ? convertDiscriminatedUnion(definition as z.core.$ZodDiscriminatedUnionDef, place, convert)
        : convertUnion(definition, place, convert);
    case "optional":
    case "nonoptional":
    case "readonly":
      return convert(definition.innerType, place);
    case "nullable":
      return { ...convert(definition.innerType, place), nullable: true };
    case "default":
    case "prefault": {
      const converted = convert(definition.innerType, place);
      // Trying the default against a schema that was refused could run the user's code, or never end.
      if (place.findings.problems.length === 0) applyDefault(converted, definition, place);
      return converted;
    }
    case "lazy":
      return isJson(definition)
        ? freeForm(place)
        : convert((schema as z.core.$ZodLazy)._zod.innerType, place);
    default:
      return refuse(place, REFUSALS[definition.type] ?? `JSON has no ${definition.type}. Remove the field.`);
  }
}

function freeForm({ verbatim }: Place): OpenApiSchema {
  return { "x-kubernetes-preserve-unknown-fields": true, ...(!verbatim && { nullable: true }) };
}

// `k8s.keyedBy()` may stand on the list itself or on a wrapper, as after `.optional()`.
function isKeyed({ ancestors }: Place): boolean {
  const container = ancestors.findLastIndex(
    (schema, index) =>
      index < ancestors.length - 1 && ["object", "record", "array"].includes(definitionOf(schema).type),
  );
  return ancestors
    .slice(container + 1)
    .flatMap(checksOf)
    .some((check) => extensionOf(check)?.type === "keyedBy");
}

// `z.json()` has no type of its own. It is a lazy union of JSON's six types that refers to itself.
function isJson({ getter }: z.core.$ZodLazyDef): boolean {
  const union = definitionOf(getter());
  if (union.type !== "union" || union.options.some((option) => checksOf(option).length > 0)) return false;
  const options = union.options.map(definitionOf);
  if (options.map(({ type }) => type).join() !== "string,number,boolean,null,array,record") return false;
  return options.every((option) => {
    if (option.type !== "array" && option.type !== "record") return true;
    const inner = definitionOf(option.type === "array" ? option.element : option.valueType);
    return inner.type === "lazy" && inner.getter === getter;
  });
}

function applyMetadata(converted: OpenApiSchema, schema: Schema, place: Place): void {
  const { id, title, description, deprecated, example, ...rest } = z.globalRegistry.get(schema) ?? {};
  if (title) converted.title = title;
  if (description) converted.description = description;
  if (deprecated) converted.description = `Deprecated. ${converted.description ?? ""}`.trim();
  if (isPlainJson(example)) converted.example = example;
  else if (example !== undefined) refuse(place, "The example is not JSON. Write it as it would be stored.");
  for (const key of Object.keys(rest)) {
    const fix = "Use title, description, example or deprecated, or keep it in a z.registry() of your own.";
    refuse(place, `A CRD has no place for the metadata ${JSON.stringify(key)}. ${fix}`);
  }
}
