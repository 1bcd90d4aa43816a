import type { z } from "zod";
import { equal, setMember } from "../../json/value.ts";
import { celName, usesOldSelf } from "./cel.ts";
import { addRule, type OpenApiSchema, propertyOf, rulesOf } from "./openapi.ts";
import { definitionOf, fieldOf, refuse, type Convert, type Place, type Schema } from "./place.ts";

/** Converts `z.discriminatedUnion()` to one object with every option's fields, and what each needs. */
export function convertDiscriminatedUnion(
  { discriminator, options }: z.core.$ZodDiscriminatedUnionDef,
  place: Place,
  convert: Convert,
): OpenApiSchema {
  const variants = options.map((option) => convert(option, place));
  const tags = variants.map((variant) => propertyOf(variant, discriminator) ?? {});
  if (variants.some((variant) => !variant.properties || variant.allOf || variant.nullable)) {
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
  schema.allOf = variants.map((variant, index) => {
    const own = tags[index]?.enum ?? [];
    if (variant.description) notes.push(`${own.join(", ")}: ${variant.description}`);
    liftRules(schema, variant, discriminator, own, place);
    const isForeign = ([name]: [string, OpenApiSchema]) => !propertyOf(variant, name);
    const forbidden = isStrict(options[index]) ? Object.entries(properties).filter(isForeign) : [];
    // "What this option needs, or else it is another option." Under a `oneOf`, the server would report the
    // errors of an option that the user did not choose.
    const otherOption = { not: { properties: { [discriminator]: { enum: own } } } };
    return { anyOf: [{ required: variant.required, ...forbid(forbidden) }, otherOption] };
  });
  if (notes.length > 0) tag.description = [tag.description ?? [], notes].flat().join("\n");
  return schema;
}

// Under `properties` the server's error names the field, but a null there is not looked at.
function forbid(fields: [string, OpenApiSchema][]): OpenApiSchema {
  if (fields.length === 0) return {};
  const nullable = fields.filter(([, field]) => field.nullable).map(([name]) => ({ required: [name] }));
  return {
    properties: Object.fromEntries(fields.map(([name]) => [name, { not: {} }])),
    ...(nullable.length > 0 && { not: { anyOf: nullable } }),
  };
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
    const uses = variants.map((variant) => propertyOf(variant, name));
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
