// Whether someone has asked for what a run does, by creating its object or editing the spec. That lasts until the
// object is ready with that spec, however many runs and restarts it takes, so it is read from the object. No I/O.
import { hashOf } from "../../children/rules/applied.ts";
import { specAnnotationOf } from "../../definition/identity.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { fields } from "../../resource/verdict.ts";
import { hasNewSpec, observesGenerations, type Pacer } from "../../run/rollout-condition.ts";
import { placeIn } from "./place.ts";

/** In place of a stamp, on an object that has yet to be ready with its spec. */
export const UNSETTLED = "new";

/**
 * Whether a restart of this object, as it is stored, would wait for a place. `children` are those that it has now:
 * an earlier operator's workload among them shows that an object which we have never seen is not new.
 */
export function isPaced(object: KubeObject, pacer: Pacer, children: readonly KubeObject[] = []): boolean {
  if (!pacer.definition.rollout || object.metadata.deletionTimestamp) return false;
  return !placeIn(object, pacer.identity) && isAsked(object, pacer, () => children) !== true;
}

/** `undefined` if the object does not say. */
export function isAsked(
  object: KubeObject,
  pacer: Pacer,
  children: () => readonly KubeObject[],
): boolean | undefined {
  if (observesGenerations(pacer)) return hasNewSpec(object, pacer, children);
  const stamp = object.metadata.annotations?.[specAnnotationOf(pacer.identity)];
  return stamp === undefined ? undefined : areDifferentSpecs(stamp, stampOf(object));
}

/** Stands for an object's spec. A controller that sets no `observedGeneration` keeps the last that was ready. */
export function stampOf(object: KubeObject): string {
  const { metadata: _metadata, status: _status, ...content } = fields(object);
  return `${object.metadata.generation ?? ""}/${hashOf(content)}`;
}

/**
 * Whether an edit lies between two stamps. Neither half is enough: a new default in the CRD changes every object's
 * content, and an annotation raises a Deployment's generation.
 */
export function areDifferentSpecs(left: string, right: string): boolean {
  const [before, after] = [left.split("/"), right.split("/")];
  return before[1] !== after[1] && (before[0] === "" || before[0] !== after[0]);
}
