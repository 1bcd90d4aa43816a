// The edits that set top-level fields of a status.
import { diff, type Edit } from "../json/diff.ts";
import { hasLargeInteger } from "../json/large-integers.ts";
import { equal, isJsonObject, member, toWire } from "../json/value.ts";
import type { Kind, KubeObject, ObjectOf } from "./kind.ts";

type OwnFields<K> = K extends { managesStatus: true } ? "conditions" | "observedGeneration" : "conditions";

/** The status fields that may be set. `null` removes one. */
export type StatusFields<K extends Kind> =
  ObjectOf<K> extends { status?: infer TStatus }
    ? { [Key in keyof NonNullable<TStatus> as Exclude<Key, OwnFields<K>>]?: NonNullable<TStatus>[Key] | null }
    : Record<string, unknown>;

/** Checks what a user gave to `call`, and copies it as the server would receive it. */
export function statusEntries(fields: object, managesStatus: boolean, call: string): [string, unknown][] {
  if (!isJsonObject(fields)) throw new TypeError(`${call} takes an object of fields, such as { url }.`);
  if (fields.conditions !== undefined) {
    throw new TypeError(`${call} cannot set conditions, since others' would be lost. Use ctx.setCondition.`);
  }
  if (managesStatus && fields.observedGeneration !== undefined) {
    throw new TypeError(`${call} cannot set observedGeneration: Trimtab does that when the run ends.`);
  }
  return Object.entries(toWire(fields));
}

/** Replaces each field, and removes those that are `null`. None if they are so already. */
export function statusEdits(
  object: KubeObject & { status?: unknown },
  fields: Iterable<[string, unknown]>,
): Edit[] {
  const status = isJsonObject(object.status) ? object.status : undefined;
  const stored = (name: string): unknown => (status && member(status, name)) ?? null;
  const differing = [...fields].filter(([name, value]) => !equal(value, stored(name)));
  if (differing.length === 0) return [];
  if (!status) {
    return [
      { op: "test", path: ["status"], value: null },
      { op: "add", path: ["status"], value: Object.fromEntries(differing) },
    ];
  }
  // Conditions are shared with others, so the list is replaced only as it was read.
  const guards = differing
    .filter(([name]) => name === "conditions")
    .map(([name]): Edit => ({ op: "test", path: ["status", name], value: stored(name) }));
  const changes = differing.flatMap(([name, value]): Edit[] => {
    const path = ["status", name];
    if (value === null) return [{ op: "remove", path }];
    // To write the whole list would round a large integer in someone else's condition.
    if (name === "conditions" && hasLargeInteger(stored(name))) return diff(stored(name), value, path);
    return [{ op: "add", path, value }];
  });
  return [...guards, ...changes];
}
