// Reads a CRD as the API server's decoder does, so that the checks see what its validation sees.
import type { SourceObject } from "../finding/index.ts";
import { parseTime } from "../grammar/index.ts";
import { CRD, KEPT_AT_ROOT, KEPT_WHEN_EMPTY, SCHEMA, type Shape, type Struct } from "../input/fields.ts";
import { type Crd, describe, isObject } from "../input/index.ts";
import { exactAt } from "../input/large-integers.ts";
import { didYouMean } from "../validate/suggestion.ts";
import { quote, type Report } from "./report.ts";

/** The deepest that a CRD may nest. */
const MOST_DEPTH = 500;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/**
 * A copy without unknown fields, or those that are null or empty. It is `undefined` if a field has the wrong
 * type, since every further check would then blame the field's absence.
 */
export function decode(
  source: unknown,
  report: Report,
  integerAt: SourceObject["integerAt"],
): Crd | undefined {
  const path: (string | number)[] = [];
  let decoded = true;

  function wrong(wanted: string, value: unknown): undefined {
    decoded = false;
    const field = path.findLast((step) => typeof step === "string");
    const subject = `${typeof path.at(-1) === "number" ? "Each item of " : ""}${field ? quote(field) : "A CRD"}`;
    const fix = wanted === "a string" && typeof value !== "object" ? " Put it in quotes." : "";
    report.error("wrong-type", [...path], `${subject} must be ${wanted}, not ${describe(value)}.${fix}`);
  }

  // Below `items` and `additionalProperties` the server uses another decoder, which is never strict.
  function read(value: unknown, shape: Shape, strict: boolean): unknown {
    switch (shape) {
      case "any":
        return exactAt(path, value, integerAt);
      case "string":
        return typeof value === "string" ? value : value === null ? "" : wrong("a string", value);
      case "base64": {
        const text = typeof value === "string" ? value.replace(/[\r\n]/g, "") : undefined;
        return text !== undefined && text.length % 4 === 0 && BASE64.test(text)
          ? text
          : wrong("base64", value);
      }
      case "time":
        return typeof value === "string" && parseTime(value) !== undefined
          ? value
          : wrong("a time such as 2030-01-31T12:00:00Z", value);
      case "boolean":
        return typeof value === "boolean" ? value : wrong("true or false", value);
      case "number":
        return typeof value === "number" ? value : wrong("a number", value);
      case "int32":
      case "int64": {
        const bits = shape === "int32" ? 32 : 64;
        const fits =
          typeof value === "number" && Number.isInteger(value) && Math.abs(value + 0.5) <= 2 ** (bits - 1);
        return fits ? value : wrong(`a whole number of at most ${bits} bits`, value);
      }
      case "schema":
        return read(value, SCHEMA, strict);
      case "schema or boolean":
        if (typeof value === "boolean") return value;
        return isObject(value) ? read(value, SCHEMA, false) : wrong("a schema, true or false", value);
      case "schema or list":
        if (Array.isArray(value)) return read(value, { list: "schema" }, false);
        return isObject(value) ? read(value, SCHEMA, false) : [];
    }
    if ("list" in shape) {
      if (value === null) return [];
      if (!Array.isArray(value)) return wrong("a list", value);
      return value.map((item, index) => below(index, item, shape.list, strict));
    }
    const members = value ?? {};
    if (!isObject(members)) return wrong("a map", value);
    if ("fields" in shape) return readStruct(members, shape, strict);
    return Object.fromEntries(
      Object.entries(members).map(([name, member]) => [name, below(name, member, shape.map, strict)]),
    );
  }

  function readStruct(value: Readonly<Record<string, unknown>>, { fields, always }: Struct, strict: boolean) {
    const result: Record<string, unknown> = {};
    for (const [name, member] of Object.entries(value)) {
      const shape = fields.get(name);
      if (shape === undefined) {
        reportUnknown(name, fields, strict);
      } else if (member !== null) {
        const field = below(name, member, shape, strict);
        const isKept =
          KEPT_WHEN_EMPTY.has(name) || (KEPT_AT_ROOT.has(name) && path.at(-1) === "openAPIV3Schema");
        if (isKept || !isEmpty(field, shape)) result[name] = field;
      }
    }
    for (const name of always) result[name] ??= read(null, fields.get(name) ?? "any", strict);
    return result;
  }

  function reportUnknown(name: string, fields: Struct["fields"], strict: boolean): void {
    const otherwise =
      fields === SCHEMA.fields ? " A field of the resource belongs under properties." : " Remove it.";
    const fix = didYouMean(name, [...fields.keys()]) || otherwise;
    const fate = strict ? "" : " The API server would drop it without a word.";
    const message = `Unknown field ${quote(name)}.${fate}${fix}`;
    report[strict ? "error" : "warn"]("unknown-field", [...path, name], message, true);
  }

  function below(step: string | number, value: unknown, shape: Shape, strict: boolean): unknown {
    if (path.length === MOST_DEPTH) {
      if (decoded)
        report.error("too-deep", [...path], `The CRD is nested more than ${MOST_DEPTH} levels deep.`);
      decoded = false;
      return undefined;
    }
    path.push(step);
    const result = read(value, shape, strict);
    path.pop();
    return result;
  }

  const crd = read(source, CRD, true) as Crd;
  return decoded ? crd : undefined;
}

function isEmpty(value: unknown, shape: Shape): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (typeof shape === "string" || value === undefined) return value === "" || value === false;
  return !("fields" in shape) && Object.keys(value as object).length === 0;
}
