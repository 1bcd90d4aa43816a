import { type Diagnosis, type ObjectState, subjectKey } from "@trimtab/protocol";
import { OBJECT_STATES, stateOf } from "../parts/state.tsx";
import type { Query } from "../route.ts";

// A row is replaced when it changes, so what is worked out for one holds for as long as it lives.
const indexes = new WeakMap<ObjectState, { order: string; text?: string }>();

/** The objects that match, the most urgent first and then by name. */
export function chooseObjects(
  objects: Iterable<ObjectState>,
  { q = "", state, controller, namespace, diagnosis }: Query,
  diagnosed: ReadonlyMap<string, readonly Diagnosis[]>,
): ObjectState[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen: { row: ObjectState; order: string }[] = [];
  for (const row of objects) {
    if ((state && stateOf(row) !== state) || (controller && row.controller !== controller)) continue;
    if (namespace && row.object.namespace !== namespace) continue;
    const diagnoses = diagnosed.size > 0 ? diagnosed.get(subjectKey(row)) : undefined;
    if (diagnosis && !diagnoses?.some(({ id }) => id === diagnosis)) continue;
    const isTroubled = diagnoses !== undefined || stateOf(row) === "failed" || stateOf(row) === "stalled";
    const index = indexes.get(row) ?? { order: orderOf(row) };
    indexes.set(row, index);
    if (words.every((word) => (index.text ??= textOf(row)).includes(word)))
      chosen.push({ row, order: (isTroubled ? "0" : "1") + index.order });
  }
  return chosen.sort((left, right) => (left.order < right.order ? -1 : 1)).map(({ row }) => row);
}

function orderOf(row: ObjectState): string {
  const urgency = OBJECT_STATES.findIndex((state) => state === stateOf(row));
  return [
    urgency < 0 ? OBJECT_STATES.length : urgency,
    row.object.namespace,
    row.object.name,
    row.controller,
  ].join(" ");
}

function textOf({ object, last, pause }: ObjectState): string {
  return `${object.kind}/${object.name} ${object.namespace ?? ""}/${object.name} ${last?.reason ?? ""} ${last?.message ?? ""} ${pause?.reason ?? ""}`.toLowerCase();
}
