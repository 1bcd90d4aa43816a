import { type Diagnosis, type ObjectState, subjectKey } from "@trimtab/protocol";
import { diagnosisTitle } from "@trimtab/protocol/wording";
import { OBJECT_STATES, stateOf } from "../parts/state.tsx";
import type { Query } from "../route.ts";
import { hindranceOf, isFailing, messageOf } from "./standing.ts";

// A row is replaced when it changes, so what is worked out for one holds for as long as it lives.
const indexes = new WeakMap<ObjectState, { order: string; text?: string }>();

/** The objects that match, the most urgent first and then by name. */
export function chooseObjects(
  objects: ReadonlyMap<string, ObjectState>,
  { q = "", state, controller, namespace, name, diagnosis }: Query,
  diagnosed: ReadonlyMap<string, readonly Diagnosis[]>,
): ObjectState[] {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  // `default/site-7` is one object if there is such a one, and otherwise the beginning of a name.
  const names = words.filter(
    (word) => word.includes("/") && [...objects.values()].some((row) => isNamed(row, word)),
  );
  const chosen: { row: ObjectState; order: string }[] = [];
  for (const row of objects.values()) {
    if ((state && stateOf(row) !== state) || (controller && row.controller !== controller)) continue;
    if ((namespace && row.object.namespace !== namespace) || (name && row.object.name !== name)) continue;
    const diagnoses = diagnosed.size > 0 ? diagnosed.get(subjectKey(row)) : undefined;
    if (diagnosis && !diagnoses?.some(({ id }) => id === diagnosis)) continue;
    const index = indexes.get(row) ?? { order: orderOf(row) };
    indexes.set(row, index);
    const has = (word: string) =>
      (index.text ??= textOf(row)).includes(word) ||
      diagnoses?.some((it) => diagnosisTitle(it).toLowerCase().includes(word));
    if (words.every(has) && names.every((word) => isNamed(row, word)))
      chosen.push({ row, order: (diagnoses || isFailing(row) ? "0" : "1") + index.order });
  }
  return chosen.sort((left, right) => (left.order < right.order ? -1 : 1)).map(({ row }) => row);
}

function isNamed({ object: { kind, namespace, name } }: ObjectState, word: string): boolean {
  return word === `${namespace}/${name}` || word === `${kind.toLowerCase()}/${name}`;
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

function textOf(row: ObjectState): string {
  const { kind, namespace = "", name } = row.object;
  const states = [stateOf(row), hindranceOf(row), row.last?.reason, messageOf(row)];
  return [`${kind}/${name}`, `${namespace}/${name}`, row.controller, ...states].join(" ").toLowerCase();
}
