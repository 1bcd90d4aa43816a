// Which fields of a kind hold secrets.
import type { FieldPattern } from "../json/path.ts";
import { isJsonObject, member } from "../json/value.ts";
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

/** Each piece of text, and each number as text, in the fields that a pattern names. */
export function textsAt(value: unknown, [step = null, ...rest]: FieldPattern): string[] {
  if (typeof value === "string" || typeof value === "number")
    return step === null && rest.length === 0 ? [String(value)] : [];
  if (step !== null) return isJsonObject(value) ? textsAt(member(value, step), rest) : [];
  const items: unknown[] = typeof value === "object" && value !== null ? Object.values(value) : [];
  return items.flatMap((item) => textsAt(item, rest));
}
