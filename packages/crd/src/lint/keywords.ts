// The keywords of one schema, wherever it stands.
import { RE2JS } from "re2js";
import { regexOf } from "../grammar/index.ts";
import { checkChoice } from "./report.ts";
import { refuse, type Site } from "./site.ts";

const TYPES = ["object", "array", "string", "integer", "number", "boolean"];
const INLINE = "Write the schema out in each place that uses it.";
const UNSUPPORTED = Object.entries({
  $ref: INLINE,
  definitions: INLINE,
  $schema: "Remove it.",
  id: "Remove it.",
  additionalItems: "Give all items one schema, in items.",
  patternProperties: "Use additionalProperties, and a CEL rule for the keys.",
  dependencies: "Use a CEL rule.",
  uniqueItems: "Use x-kubernetes-list-type: set.",
});
const BOUNDS = [
  ["minimum", "maximum", "number"],
  ["minLength", "maxLength", "string"],
  ["minItems", "maxItems", "array"],
  ["minProperties", "maxProperties", "object"],
] as const;

/** Refuses what no schema of a CRD may have. */
export function checkKeywords(site: Site): void {
  const { schema, path, report } = site;
  if (schema.type === "null") refuse(site, "bad-type", "type", "There is no type null. Use nullable: true.");
  else if (schema.type) checkChoice(report, "bad-type", [...path, "type"], schema.type, TYPES);

  for (const [keyword, fix] of UNSUPPORTED) {
    const value = (schema as Record<string, unknown>)[keyword];
    const isEmptyMap =
      /^(definitions|patternProperties)$/.test(keyword) && Object.keys(value ?? {}).length === 0;
    if (value !== undefined && !isEmptyMap)
      refuse(site, "forbidden-keyword", keyword, `A CRD cannot use ${keyword}. ${fix}`);
  }
  if (Array.isArray(schema.items)) {
    refuse(site, "forbidden-keyword", "items", "items must be one schema, and not a list of them.");
  }
  if (
    schema.properties &&
    schema.additionalProperties !== undefined &&
    schema.additionalProperties !== true
  ) {
    const message =
      "A schema cannot have both properties and additionalProperties. Unknown fields are dropped without it.";
    refuse(site, "forbidden-keyword", "additionalProperties", message);
  }
  if (schema["x-kubernetes-preserve-unknown-fields"] === false) {
    const keyword = "x-kubernetes-preserve-unknown-fields";
    refuse(site, "forbidden-keyword", keyword, `${keyword} can only be true. Remove it.`);
  }

  if (schema.pattern && !regexOf(schema.pattern)) {
    report.error("bad-pattern", [...path, "pattern"], explainPattern(schema.pattern));
  }
  if ((schema.multipleOf ?? 1) <= 0) {
    report.warn(
      "unsatisfiable",
      [...path, "multipleOf"],
      "multipleOf is not above 0, so no number is valid.",
    );
  }
  const type = schema.type === "integer" ? "number" : schema.type;
  for (const [least, most, bounded] of BOUNDS) {
    // The bounds of another type refuse none of this one's values. They keep lists out of a string with a format.
    if (type && type !== bounded) continue;
    if ((schema[least] ?? -Infinity) > (schema[most] ?? Infinity)) {
      report.warn("unsatisfiable", [...path, least], `${least} is above ${most}, so no value is valid.`);
    }
  }
}

function explainPattern(pattern: string): string {
  let reason = "";
  try {
    RE2JS.compile(pattern);
  } catch (error) {
    reason = ` (${(error as Error).message.replace("error parsing regexp: ", "").slice(0, 120)})`;
  }
  return `The pattern is not RE2${reason}. RE2 has no lookaround, backreference or count above 1000: use a CEL rule for those.`;
}
