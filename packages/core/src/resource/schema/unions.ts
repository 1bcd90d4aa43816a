// A structural schema gives each field one type, so only some unions have a form in a CRD.
import type { z } from "zod";
import { equal, member, setMember } from "../../json/value.ts";
import { celName, usesOldSelf } from "./cel.ts";
import { addRule, constrain, rulesOf, type OpenApiSchema } from "./openapi.ts";
import { quote } from "./pattern.ts";
import { definitionOf, fieldOf, refuse, type Convert, type Place, type Schema } from "./place.ts";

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
  if (options.length === 2 && integer && string && !integer.enum) return intOrString(integer, string);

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

/** Converts `z.discriminatedUnion()` to one object with every option's fields, and a `oneOf` for what each needs. */
export function convertDiscriminatedUnion(
  { discriminator, options }: z.core.$ZodDiscriminatedUnionDef,
  place: Place,
  convert: Convert,
): OpenApiSchema {
  const variants = options.map((option) => convert(option, place));
  const tags = variants.map(({ properties = {} }) => fieldIn(properties, discriminator) ?? {});
  if (variants.some((variant) => !variant.properties || variant.oneOf || variant.nullable)) {
    return refuse(
      place,
      "Each option of a discriminated union must be a plain z.object(). Flatten nested unions.",
    );
  }
  const isTagged = (tag: OpenApiSchema, index: number) =>
    tag.type === "string" &&
    tag.enum &&
    !tag.nullable &&
    (tag.default !== undefined || variants[index]?.required?.includes(discriminator));
  const values = tags.flatMap((tag) => tag.enum ?? []);
  if (!tags.every(isTagged) || new Set(values).size < values.length) {
    const fix = "Give each option its own z.literal() of a string, required or with a default.";
    return refuse(fieldOf(place, discriminator), `A CRD cannot tell the options apart. ${fix}`);
  }

  const tag: OpenApiSchema = { type: "string", enum: values };
  for (const { enum: own, ...rest } of tags) Object.assign(tag, rest);
  const properties = mergeFields(variants, discriminator, tag, place);
  const schema: OpenApiSchema = { type: "object", properties };
  const required = Object.keys(properties).filter((name) =>
    variants.every((variant) => variant.required?.includes(name)),
  );
  if (required.length > 0) schema.required = required;

  for (const keyword of ["x-kubernetes-preserve-unknown-fields", "x-kubernetes-map-type"] as const) {
    const settings = new Set(variants.map((variant) => variant[keyword]));
    if (settings.size > 1) refuse(place, "Either all options or none must be loose objects, or atomic.");
    else if (!settings.has(undefined)) Object.assign(schema, { [keyword]: variants[0]?.[keyword] });
  }

  const notes: string[] = [];
  schema.oneOf = variants.map((variant, index) => {
    const own = tags[index]?.enum ?? [];
    if (variant.description) notes.push(`${own.join(", ")}: ${variant.description}`);
    liftRules(schema, variant, discriminator, own, place);
    const foreign = Object.keys(properties).filter((name) => !fieldIn(variant.properties ?? {}, name));
    return {
      properties: { [discriminator]: { enum: own } },
      ...(variant.required && { required: variant.required }),
      ...(foreign.length > 0 &&
        isStrict(options[index]) && { not: { anyOf: foreign.map((name) => ({ required: [name] })) } }),
    };
  });
  if (notes.length > 0) tag.description = [tag.description ?? [], notes].flat().join("\n");
  return schema;
}

function fieldIn(properties: Record<string, OpenApiSchema>, name: string): OpenApiSchema | undefined {
  return member(properties, name) as OpenApiSchema | undefined;
}

function isStrict(option: Schema | undefined): boolean {
  const definition = option && definitionOf(option);
  if (definition && "innerType" in definition) return isStrict(definition.innerType);
  if (definition?.type === "lazy") return isStrict(definition.getter());
  return definition?.type === "object" && definition.catchall?._zod.def.type === "never";
}

function mergeFields(
  variants: OpenApiSchema[],
  discriminator: string,
  tag: OpenApiSchema,
  place: Place,
): Record<string, OpenApiSchema> {
  const merged = { [discriminator]: tag };
  const constraints = ({ description, default: _, ...rest }: OpenApiSchema) => rest;
  for (const name of new Set(variants.flatMap(({ properties = {} }) => Object.keys(properties)))) {
    if (name === discriminator) continue;
    const uses = variants.map(({ properties = {} }) => fieldIn(properties, name));
    const fields = uses.filter((use) => use !== undefined);
    const field = constraints(fields[0] ?? {});
    if (!fields.every((other) => equal(constraints(other), field))) {
      const fix = "Use one schema in all of them, or give the fields different names.";
      refuse(fieldOf(place, name), `The union's options disagree on this field. ${fix}`);
    }
    const description = [...new Set(fields.flatMap((use) => use.description ?? []))].join("\n");
    // The server would fill in a default whichever option is chosen. One that is not shared is left to `parse`.
    const fallback = uses[0]?.default;
    const isShared = fallback !== undefined && uses.every((use) => equal(use?.default, fallback));
    setMember(merged, name, {
      ...field,
      ...(description && { description }),
      ...(isShared && { default: fallback }),
    });
  }
  return merged;
}

function liftRules(
  union: OpenApiSchema,
  variant: OpenApiSchema,
  discriminator: string,
  values: unknown[],
  place: Place,
): void {
  const tag = celName(discriminator);
  for (const rule of rulesOf(variant)) {
    if (tag === undefined || rule.optionalOldSelf) {
      refuse(place, "This rule cannot be limited to one option of the union. Put it on the union.");
      continue;
    }
    const otherOption = (usesOldSelf(rule) ? ["self", "oldSelf"] : ["self"]).map((root) =>
      values.map((value) => `${root}.${tag} != ${JSON.stringify(value)}`).join(" && "),
    );
    // A line break ends a comment in the rule before our parenthesis.
    const end = rule.rule.includes("//") ? "\n)" : ")";
    addRule(union, {
      ...(!rule.messageExpression && { message: `failed rule: ${rule.rule.trim()}` }),
      ...rule,
      rule: `${otherOption.join(" || ")} || (${rule.rule}${end}`,
    });
  }
}
