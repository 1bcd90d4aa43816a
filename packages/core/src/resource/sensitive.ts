// Which fields of a kind hold secrets.
import { type FieldPattern, isJsonObject, member, parsePointer } from "../json/value.ts";
import type { Kind } from "./kind.ts";

const SECRET: readonly FieldPattern[] = [
  ["data", null],
  ["stringData", null],
];

/** Whether a kind, or an object, is the core group's Secret. */
export function isSecret({ apiVersion, kind }: { apiVersion?: string; kind?: string }): boolean {
  return kind === "Secret" && apiVersion === "v1";
}

/** A Secret's values, and what a resource's schema marks with `k8s.sensitive()`. */
export function sensitiveFieldsOf(
  kind: Kind & { readonly "~sensitive"?: readonly FieldPattern[] },
): readonly FieldPattern[] {
  return isSecret(kind) ? SECRET : (kind["~sensitive"] ?? []);
}

/** What an object has in its sensitive fields, or what a JSON patch puts there. */
export function sensitiveTextsIn(kind: Kind, body: unknown): string[] {
  return sensitiveFieldsOf(kind).flatMap((pattern) =>
    Array.isArray(body) ? body.flatMap((operation) => textsPut(operation, pattern)) : textsAt(body, pattern),
  );
}

/** Each piece of text, and each number as text, in the fields that a pattern names. */
export function textsAt(value: unknown, [step = null, ...rest]: FieldPattern): string[] {
  if (typeof value === "string" || typeof value === "number")
    return step === null && rest.length === 0 ? [String(value)] : [];
  if (step !== null) return isJsonObject(value) ? textsAt(member(value, step), rest) : [];
  const items: unknown[] = typeof value === "object" && value !== null ? Object.values(value) : [];
  return items.flatMap((item) => textsAt(item, rest));
}

// A server that refuses a patch quotes the value, and then no object ever shows it.
function textsPut(operation: unknown, pattern: FieldPattern): string[] {
  if (!isJsonObject(operation)) return [];
  const path = parsePointer(String(operation.path));
  const isOnTheWay = path.every((step, index) => (pattern[index] ?? step) === step);
  return isOnTheWay ? textsAt(operation.value, pattern.slice(path.length)) : [];
}
