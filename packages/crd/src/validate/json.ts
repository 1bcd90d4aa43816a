import type { Path, Problem } from "../finding/index.ts";
import { canonical, isObject } from "../input/index.ts";
import { didYouMean } from "./suggestion.ts";

/** A JSON object. */
export type Fields = Readonly<Record<string, unknown>>;

/** Whether the value is a JSON list. */
export const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);

/** An object's own member, so that `constructor` is a name like any other. */
export const memberOf = (value: unknown, name: string): unknown =>
  isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;

/** What tells an item of a keyed list from the others. */
export const keyOf = (item: unknown, keys: readonly string[]): string =>
  keys.map((key) => `${key} ${canonical(memberOf(item, key))}`).join(" and ");

/** A value, short enough for a message. */
export function shown(value: unknown): string {
  if (isList(value)) return "a list";
  if (isObject(value)) return "an object";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}

/** A problem for which the API server refuses the object. */
export function refusal(code: string, path: Path, message: string, atKey = false): Problem {
  return { severity: "error", code, path, message, ...(atKey && { atKey }) };
}

/** The refusal of a field that is none of the `known` ones. */
export function unknownField(name: string, path: Path, known: readonly string[] = []): Problem {
  const message = `Unknown field ${JSON.stringify(name)}.${didYouMean(name, known)}`;
  return refusal("unknown-field", path, message, true);
}
