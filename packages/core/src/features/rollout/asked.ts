// Whether someone has asked for what a run does, by creating its object or editing the spec. That lasts until the
// object is ready with that spec, however many runs and restarts it takes, so it is read from the object. No I/O.
import { hashOf } from "../../children/rules/applied.ts";
import type { ControllerDefinition } from "../../definition/definition.ts";
import {
  APPLIED_ANNOTATION,
  type Identity,
  rolloutConditionOf,
  specAnnotationOf,
} from "../../definition/identity.ts";
import type { JsonObject } from "../../json/value.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { condition, count, fields } from "../../resource/verdict.ts";
import { placeIn } from "./place.ts";
import { isWorkloadKind } from "./workloads.ts";

/** The controller that asks. */
export interface Pacer {
  readonly definition: Pick<ControllerDefinition, "rollout" | "managesStatus" | "condition">;
  readonly identity: Identity;
}

/** The reason of the condition that says, in the same write as `observedGeneration`, that an edit is not through. */
export const NEW_SPEC = "NewSpec";
/** The same in the annotation of an object whose status cannot say it. */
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
  const { generation, annotations } = object.metadata;
  if (!observesGenerations(pacer)) {
    const stamp = annotations?.[specAnnotationOf(pacer.identity)];
    return stamp === undefined ? undefined : areDifferentSpecs(stamp, stampOf(object));
  }
  const own = rolloutConditionIn(object, pacer);
  const observed = count((own ?? fields(fields(object).status)).observedGeneration);
  if (own?.reason === NEW_SPEC) return true;
  return observed > 0 ? observed !== generation : !children().some(isInherited);
}

/** Whether the controller's runs set `status.observedGeneration`. Other controllers keep a stamp of the spec. */
export function observesGenerations({ definition }: Pacer): boolean {
  return definition.managesStatus && definition.condition === "Ready";
}

/** The controller's condition about rollouts, if the object has it. */
export function rolloutConditionIn(
  object: KubeObject,
  { definition, identity }: Pacer,
): JsonObject | undefined {
  if (definition.condition === undefined) return undefined;
  return condition(fields(fields(object).status), rolloutConditionOf(identity, definition.condition));
}

/** Stands for an object's spec. */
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

function isInherited(child: KubeObject): boolean {
  return isWorkloadKind(child) && child.metadata.annotations?.[APPLIED_ANNOTATION] === undefined;
}
