// Goes through the fields of a live child, each beside what is declared there. No I/O.
import { nodeOf, union, type FieldPath } from "../../cache/field-sets.ts";
import { itemName } from "../../cache/item-names.ts";
import { isJsonObject, type JsonObject, member, type Path } from "../../json/value.ts";
import type { KubeBody, KubeObject } from "../../resource/kind.ts";
import { fieldsOf } from "./field-ownership.ts";

/** One field, or one item of a list that merges. */
export interface Field {
  readonly live: unknown;
  readonly declared: unknown;
  readonly path: Path;
  /** The same way, as managedFields spells it. */
  readonly steps: FieldPath;
  readonly parent: Field | undefined;
}

/** Every field of `live`, outer ones first. How a list's items are told apart is read from its managedFields. */
export function fieldsIn(live: KubeObject, declared: KubeBody): Field[] {
  const { managedFields = [], ...metadata } = live.metadata;
  const root = { live: { ...live, metadata }, declared, path: [], steps: [], parent: undefined };
  return below(root, union(managedFields.map(fieldsOf)));
}

function below(parent: Field, node: JsonObject | undefined): Field[] {
  const { live, declared } = parent;
  const descend = (key: string | number, step: string, value: unknown, wanted: unknown): Field[] => {
    const field = {
      live: value,
      declared: wanted,
      path: [...parent.path, key],
      steps: [...parent.steps, step],
      parent,
    };
    return [field, ...below(field, nodeOf(node, [step]))];
  };
  if (isJsonObject(live)) {
    return Object.entries(live).flatMap(([key, value]) =>
      descend(
        key,
        `f:${key}`,
        value,
        isJsonObject(declared) ? (member(declared, key) ?? undefined) : undefined,
      ),
    );
  }
  if (!Array.isArray(live) || !node) return [];
  const items: unknown[] = Array.isArray(declared) ? declared : [];
  // A port is known by its protocol too, which the server fills in.
  const wanted = new Map(
    items.map((item) => [itemName(node, isJsonObject(item) ? { protocol: "TCP", ...item } : item), item]),
  );
  return live.flatMap((item, index) => {
    const step = itemName(node, item);
    return step === undefined ? [] : descend(index, step, item, wanted.get(step));
  });
}
