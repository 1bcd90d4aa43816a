// What Kubernetes can say about a field and Zod cannot. These are Zod checks, not metadata, because checks
// add up along a chain where metadata is overwritten, and because the compiler matches a check to its field.
import { z } from "zod";
import { isJsonObject, member } from "../json/value.ts";
import type { Keywords, ValidationRule } from "./schema/openapi.ts";

/** What one of the `k8s` checks asks of the CRD. */
export type Extension =
  | { type: "rule"; rule: ValidationRule }
  | { type: "openApi"; keywords: Keywords }
  | { type: "immutable" }
  | { type: "keyedBy"; keys: string[] }
  | { type: "sensitive" }
  | { type: "unique" }
  | { type: "atomic" }
  | { type: "maxEntries"; maximum: number };

type Scalar = string | number | boolean;
type Check<T> = z.core.$ZodCheck<T | null | undefined>;
type Payload = z.core.ParsePayload;

/** The extension that a check carries, if it is one of ours. */
export function extensionOf(check: z.core.$ZodCheckDef): Extension | undefined {
  return (check as { extension?: Extension }).extension;
}

function extend<T>(extension: Extension, enforce: (payload: Payload) => void = () => {}): Check<T> {
  const definition = { check: "kubernetes", extension };
  const check = new z.core.$ZodCheck(definition) as z.core.$ZodCheck<unknown>;
  check._zod.check = enforce;
  return check;
}

function refuseDuplicates(payload: Payload, identify: (item: unknown) => unknown, message: string): void {
  if (!Array.isArray(payload.value)) return;
  const seen = new Set<unknown>();
  payload.value.forEach((item: unknown, index) => {
    const identity = identify(item);
    if (seen.has(identity)) payload.issues.push({ code: "custom", input: item, path: [index], message });
    seen.add(identity);
  });
}

/** The CRD takes null, and parsing gives `undefined` for it, since that is what it means in a built-in type. */
export function nullAsAbsent(): Check<unknown> {
  return extend({ type: "openApi", keywords: { nullable: true } }, (payload) => {
    payload.value ??= undefined;
  });
}

const QUANTITY = /^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

/** The Kubernetes-only parts of a schema. Most go into Zod's `.check()`: `z.string().check(k8s.immutable())`. */
export const k8s = {
  /**
   * A CEL rule over `self`, and over `oldSelf` for a change. Only the API server evaluates it.
   *
   * ```ts
   * z.object({ min: z.int(), max: z.int() }).check(k8s.rule("self.min <= self.max", { message: "min is above max" }))
   * ```
   */
  rule(rule: string, options: Omit<ValidationRule, "rule"> = {}): Check<unknown> {
    // Zod's own checks take a bare message, so JavaScript callers will pass one here too.
    const details = typeof options === "string" ? { message: options } : options;
    return extend({ type: "rule", rule: { rule, ...details } });
  },

  /** The field cannot be changed, added or removed once the object around it exists. */
  immutable(): Check<unknown> {
    return extend({ type: "immutable" });
  },

  /** The field is kept out of records and logs, as a Secret's values are. Whoever can read the object still sees it. */
  sensitive(): Check<unknown> {
    return extend({ type: "sensitive" });
  },

  /** The list's items are told apart by these fields, so several writers can each own some items. */
  keyedBy<Key extends string>(...keys: [Key, ...Key[]]): Check<readonly Record<NoInfer<Key>, Scalar>[]> {
    const identify = (item: unknown) =>
      JSON.stringify(keys.map((key) => (isJsonObject(item) ? member(item, key) : undefined)));
    const message = `An earlier item has the same ${keys.join(" and ")}`;
    return extend({ type: "keyedBy", keys }, (payload) => refuseDuplicates(payload, identify, message));
  },

  /** The list is a set: no value twice, and several writers can each own some values. */
  unique(): Check<readonly Scalar[]> {
    const message = "An earlier item has the same value";
    return extend({ type: "unique" }, (payload) => refuseDuplicates(payload, (item) => item, message));
  },

  /** An apply replaces the whole object or map, where it would otherwise merge field by field. */
  atomic(): Check<object> {
    return extend({ type: "atomic" });
  },

  /** Bounds the size of a map. The server wants a bound before it accepts a costly rule over one. */
  maxEntries(maximum: number): Check<Record<string, unknown>> {
    return extend({ type: "maxEntries", maximum }, ({ value, issues }) => {
      if (!isJsonObject(value) || Object.keys(value).length <= maximum) return;
      issues.push({ code: "custom", input: value, message: `Too big: expected at most ${maximum} entries` });
    });
  },

  /**
   * Writes OpenAPI keywords into the CRD as they are, for what nothing else can say. One that is `undefined` is
   * removed. Only the API server enforces them, and the field's type stays as it is.
   *
   * ```ts
   * z.record(z.string(), z.string()).check(k8s.openApi({ minProperties: 1 }))
   * ```
   */
  openApi(keywords: Keywords): Check<unknown> {
    return extend({ type: "openApi", keywords });
  },

  /** A whole number or a string, such as a port's number or name. */
  intOrString() {
    return z.union([z.int(), z.string()]);
  },

  /** An amount of a resource, such as `2`, `"500m"` or `"1Gi"`. */
  quantity() {
    return z.union([z.int(), z.string().regex(QUANTITY, 'Expected a quantity, such as "500m" or "1Gi"')]);
  },
};
