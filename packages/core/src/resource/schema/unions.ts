// A structural schema gives each field one type, so only some unions have a form in a CRD.
import type { z } from "zod";
import { constrain, rulesOf, type OpenApiSchema } from "./openapi.ts";
import { quote } from "./pattern.ts";
import { definitionOf, refuse, type Convert, type Place } from "./place.ts";

/** Converts a list of allowed values. */
export function convertValues(values: readonly unknown[], place: Place): OpenApiSchema {
  const allowed = [...new Set(values)].filter((value) => value !== null && value !== undefined);
  const nullable = values.includes(null) && { nullable: true };
  const all = (test: (value: unknown) => boolean) => allowed.length > 0 && allowed.every(test);

  if (all((value) => typeof value === "string")) return { type: "string", enum: allowed, ...nullable };
  if (all((value) => typeof value === "boolean")) return { type: "boolean", enum: allowed, ...nullable };
  if (all(Number.isSafeInteger)) return { type: "integer", enum: allowed, ...nullable };
  return refuse(
    place,
    "The allowed values must be all strings, all whole numbers or all booleans. Use z.enum().",
  );
}

/** Converts `z.union()`: of listed values, of an integer and a string, or of anything and null. */
export function convertUnion(definition: z.core.$ZodUnionDef, place: Place, convert: Convert): OpenApiSchema {
  const present = definition.options.filter((option) => definitionOf(option).type !== "null");
  const options = present.map((option) => convert(option, place));
  const isNullable = present.length < definition.options.length || options.some(({ nullable }) => nullable);
  return { ...mergeOptions(options, place), ...(isNullable && { nullable: true }) };
}

function mergeOptions(options: OpenApiSchema[], place: Place): OpenApiSchema {
  const [first] = options;
  if (first && options.length === 1) return first;
  if (options.some((option) => rulesOf(option).length > 0 || option.default !== undefined)) {
    return refuse(place, "One option of a union cannot have a rule or a default. Put it on the union.");
  }

  const integer = options.find(({ type }) => type === "integer");
  const string = options.find(({ type }) => type === "string");
  if (options.length === 2 && integer && string && !integer.enum) {
    // Generators for Go spell out the two types, though the server needs only the extension.
    const spelled: OpenApiSchema = { anyOf: [{ type: "integer" }, { type: "string" }] };
    return { ...(place.verbatim && spelled), ...intOrString(integer, string) };
  }

  if (options.every((option) => option.enum)) {
    const values = options.flatMap((option) => option.enum ?? []);
    const notes = options.flatMap(({ description, enum: own }) =>
      description ? [`${own?.join(", ")}: ${description}`] : [],
    );
    return { ...convertValues(values, place), ...(notes.length > 0 && { description: notes.join("\n") }) };
  }
  const fix =
    "Use z.discriminatedUnion() for objects, k8s.intOrString(), or one optional field for each option.";
  return refuse(place, `A field of a CRD has one type. ${fix}`);
}

// The server holds a number to the numeric keywords and a string to the others, so both fit in one schema.
function intOrString(integer: OpenApiSchema, string: OpenApiSchema): OpenApiSchema {
  const { type, format, enum: values, ...constraints } = { ...integer, ...string };
  const schema: OpenApiSchema = { "x-kubernetes-int-or-string": true, ...constraints };
  if (integer.allOf && string.allOf) schema.allOf = [...integer.allOf, ...string.allOf];
  if (string.format) schema.format = string.format;
  if (values) constrain(schema, "pattern", `^(${values.map(String).map(quote).join("|")})$`);
  return schema;
}
