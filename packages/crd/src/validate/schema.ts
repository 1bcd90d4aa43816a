// A decoded value against the keywords of its schema.
import type { Path, Problem } from "../finding/index.ts";
import { fitsFormat, regexOf } from "../grammar/index.ts";
import { canonical, isObject, jsonText, type OpenApiSchema, schemaOf } from "../input/index.ts";
import { type Fields, isList, keyOf, refusal, shown, unknownField } from "./json.ts";
import { checkResource } from "./metadata.ts";
import { didYouMean } from "./suggestion.ts";

type Refuse = (code: string, message: string) => void;

const isInteger = (value: unknown) =>
  typeof value === "bigint"
    ? BigInt.asIntN(64, value) === value
    : Number.isInteger(value) && Math.abs(Number(value)) <= 2 ** 63;
const isNumber = (value: unknown) => typeof value === "number" || typeof value === "bigint";

const overlooked = (code: string, path: Path, fault: string): Problem => ({
  severity: "warning",
  code,
  path,
  message: `${fault} The API server overlooks this, but a typed client will fail to read the object.`,
});

const TYPES = new Map<string | undefined, [string, (value: unknown) => boolean]>([
  ["object", ["an object", isObject]],
  ["array", ["a list", isList]],
  ["string", ["a string", (value) => typeof value === "string"]],
  ["boolean", ["true or false", (value) => typeof value === "boolean"]],
  ["integer", ["an integer", isInteger]],
  ["number", ["a number", (value) => typeof value === "bigint" || Number.isFinite(value)]],
  ["int-or-string", ["an integer or a string", (value) => typeof value === "string" || isInteger(value)]],
]);

/** Adds to `problems` each way in which the value breaks the schema, CEL rules aside. */
export function checkSchema(value: unknown, schema: OpenApiSchema, path: Path, problems: Problem[]): void {
  const refuse: Refuse = (code, message) => problems.push(refusal(code, path, message));
  const hasFormat = schema.format !== undefined && fitsFormat(schema.format, "") !== undefined;
  // Where no type is given, as in anyOf, a string's format also refuses every number, boolean and object.
  const type = schema.type ?? (hasFormat && value !== null && !isList(value) ? "string" : undefined);
  const [wanted, fits] = TYPES.get(schema["x-kubernetes-int-or-string"] ? "int-or-string" : type) ?? [];
  if (fits && !fits(value) && !(value === null && schema.nullable)) {
    const message = `Must be ${wanted}, not ${shown(value)}.`;
    if (isList(value) && type === "string" && hasFormat) {
      problems.push(overlooked("type", path, message));
    } else {
      return refuse("type", message + (fits("") && typeof value !== "object" ? " Put it in quotes." : ""));
    }
  }
  if (schema.enum?.length) checkEnum(value, schema.enum, refuse);
  if (value === null) return;
  if (schema.format === "int32" && isNumber(value) && (Number(value) | 0) !== value) {
    problems.push(overlooked("range", path, `${value} does not fit in an int32.`));
  }

  if (typeof value === "string") checkString(value, schema, refuse);
  else if (isNumber(value)) checkNumber(value, schema, refuse);
  else if (isList(value)) {
    checkSize(value.length, schema.minItems, schema.maxItems, "item", refuse);
    checkList(value, schema, path, problems);
  } else if (isObject(value)) {
    checkSize(Object.keys(value).length, schema.minProperties, schema.maxProperties, "field", refuse);
    checkFields(value, schema, path, problems);
  }

  for (const part of schema.allOf ?? []) checkSchema(value, part, path, problems);
  const faultOf = (part: OpenApiSchema) => {
    const found: Problem[] = [];
    checkSchema(value, part, path, found);
    return found.find(({ severity }) => severity === "error");
  };
  for (const keyword of ["anyOf", "oneOf"] as const) {
    if (!schema[keyword]?.length) continue;
    const faults = schema[keyword].map(faultOf);
    const fitting = faults.filter((fault) => !fault).length;
    const code = keyword === "anyOf" ? "any-of" : "one-of";
    if (fitting === 0) {
      const reasons = faults.map((fault, index) => {
        const below = fault?.path.slice(path.length).join(".");
        return `(${index + 1}) ${below ? `${below}: ` : ""}${fault?.message}`;
      });
      refuse(code, `Fits none of the schema's alternatives. ${reasons.join(" ")}`);
    } else if (fitting > 1 && keyword === "oneOf") {
      refuse(code, `Must fit exactly one of the schema's alternatives, and fits ${fitting}.`);
    }
  }
  if (schema.not && !faultOf(schema.not)) refuse("not", `Must not fit ${jsonText(schema.not)}.`);
}

function checkEnum(value: unknown, choices: readonly unknown[], refuse: Refuse): void {
  // The API server finds null in no enum, not even one that lists it.
  const same = (choice: unknown) =>
    typeof value === "object" ? value !== null && canonical(choice) === canonical(value) : choice === value;
  if (choices.some(same)) return;
  const words = choices.filter((choice) => typeof choice === "string");
  const listed = choices.filter((choice) => choice !== null).map(canonical);
  if (listed.length > 20) listed.splice(20, Infinity, "…");
  const hint = typeof value === "string" ? didYouMean(value, words) : "";
  refuse("enum", `Must be one of ${listed.join(", ")}, not ${shown(value)}.${hint}`);
}

function checkString(text: string, { minLength, maxLength, pattern, format }: OpenApiSchema, refuse: Refuse) {
  if (minLength !== undefined || maxLength !== undefined) {
    checkSize([...text].length, minLength, maxLength, "character", refuse);
  }
  if (pattern && !regexOf(pattern)?.matcher(text).find()) {
    const fault = regexOf(pattern) ? `${shown(text)} does not match` : "The CRD's pattern is not valid RE2:";
    refuse("pattern", `${fault} ${pattern}`);
  }
  if (format && fitsFormat(format, text) === false)
    refuse("format", `${shown(text)} is not a valid ${format}.`);
}

function checkSize(size: number, least = 0, most = Infinity, unit: string, refuse: Refuse): void {
  const units = (count: number) => `${count} ${unit}${count === 1 ? "" : "s"}`;
  if (size < least) refuse("too-short", `Must have at least ${units(least)}, and has ${size}.`);
  if (size > most) refuse("too-long", `Must have at most ${units(most)}, and has ${size}.`);
}

function checkNumber(value: number | bigint, schema: OpenApiSchema, refuse: Refuse): void {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  // For a whole number, the API server cuts the fraction off the schema's numbers too.
  const seen = (bound: number) => (isInteger(value) ? Math.trunc(bound) : bound);
  if (minimum !== undefined && (exclusiveMinimum ? value <= seen(minimum) : value < seen(minimum))) {
    refuse(
      "minimum",
      `Must be ${exclusiveMinimum ? "more than" : "at least"} ${seen(minimum)}, not ${value}.`,
    );
  }
  if (maximum !== undefined && (exclusiveMaximum ? value >= seen(maximum) : value > seen(maximum))) {
    refuse(
      "maximum",
      `Must be ${exclusiveMaximum ? "less than" : "at most"} ${seen(maximum)}, not ${value}.`,
    );
  }
  if (multipleOf !== undefined) {
    const times = Number(value) / seen(multipleOf);
    if (seen(multipleOf) <= 0) {
      const refused = multipleOf < 0 ? "number" : "whole number";
      refuse("multiple-of", `The API server refuses every ${refused} where multipleOf is ${multipleOf}.`);
    } else if (
      isInteger(value)
        ? BigInt(value) % BigInt(seen(multipleOf)) !== 0n
        : Math.abs(times - Math.round(times)) > 1e-9 * Math.abs(times) || Math.abs(times) >= 2 ** 53
    ) {
      refuse("multiple-of", `Must be a multiple of ${seen(multipleOf)}, not ${value}.`);
    }
  }
}

function checkList(list: readonly unknown[], schema: OpenApiSchema, path: Path, problems: Problem[]): void {
  const listType = schema["x-kubernetes-list-type"];
  const seen = new Map<string, number>();
  for (const [index, item] of list.entries()) {
    if (schema.items) checkSchema(item, schema.items, [...path, index], problems);
    if (listType !== "set" && !(listType === "map" && isObject(item))) continue;
    const key =
      listType === "set" ? canonical(item) : keyOf(item, schema["x-kubernetes-list-map-keys"] ?? []);
    const first = seen.get(key);
    if (first === undefined) seen.set(key, index);
    else {
      const fault = listType === "set" ? `is the same: ${shown(item)}` : `already has ${key}`;
      problems.push(refusal("duplicate", [...path, index], `Item ${first} of this list ${fault}.`));
    }
  }
}

function checkFields(fields: Fields, schema: OpenApiSchema, path: Path, problems: Problem[]): void {
  if (schema["x-kubernetes-embedded-resource"] && path.length > 0) checkResource(fields, path, problems);
  for (const name of schema.required ?? []) {
    if (Object.hasOwn(fields, name)) continue;
    problems.push(
      refusal("required", [...path, name], `The required field ${JSON.stringify(name)} is missing.`),
    );
  }
  for (const [name, member] of Object.entries(fields)) {
    const own = schemaOf(schema, name);
    if (own) checkSchema(member, own, [...path, name], problems);
    else if (schema.additionalProperties === false) problems.push(unknownField(name, [...path, name]));
  }
}
