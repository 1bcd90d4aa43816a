// The condition `RolloutPending`. A run that waits for a place sets it to True, in features/rollout. Every other run
// keeps it up here, so that a replay or a plan, which has no places, gives the status that the real run does.
import { AWAITS_ROLLOUT } from "@trimtab/protocol/record";
import { childrenOf } from "../children/cached.ts";
import type { OwnerRun } from "../children/owner-run.ts";
import { isWorkloadKind } from "../children/rules/pods.ts";
import type { ControllerDefinition } from "../definition/definition.ts";
import { APPLIED_ANNOTATION, type Identity, rolloutConditionOf } from "../definition/identity.ts";
import type { JsonObject } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { condition, count, fields } from "../resource/verdict.ts";
import type { RunHooks } from "./hooks.ts";

/** A controller, as far as pacing depends on it. */
export interface Pacer {
  readonly definition: Pick<ControllerDefinition, "rollout" | "managesStatus" | "condition">;
  readonly identity: Identity;
}

// It is written along with `observedGeneration`, which alone would forget an edit after its first run.
const NEW_SPEC = {
  status: "False",
  reason: "NewSpec",
  message: "It has not been ready with this spec yet, so its changes do not wait their turn",
} as const;

/** Whether the controller's runs set `status.observedGeneration`. */
export function observesGenerations({ definition }: Pacer): boolean {
  return definition.managesStatus && definition.condition === "Ready";
}

/**
 * Whether an object of such a controller has yet to be ready with its spec. An earlier operator's workload among its
 * children shows that one which we have never seen is not new.
 */
export function hasNewSpec(object: KubeObject, pacer: Pacer, children: () => readonly KubeObject[]): boolean {
  const own = conditionIn(object, pacer);
  if (own?.reason === NEW_SPEC.reason) return true;
  const observed = count((own ?? fields(fields(object).status)).observedGeneration);
  return observed > 0 ? observed !== object.metadata.generation : !children().some(isInherited);
}

/** Whether an object's condition says that it waits for a place. */
export function isWaiting(object: KubeObject, pacer: Pacer): boolean {
  return conditionIn(object, pacer)?.reason === AWAITS_ROLLOUT;
}

/** The hooks that keep the condition up. Most runs need none. It is removed also once the controller has no `rollout`. */
export function keepingRolloutCondition(run: OwnerRun, object: KubeObject): RunHooks[] {
  const { definition, identity } = run;
  if (definition.condition === undefined || run.stage === "finalizing") return [];
  const mayBeNew = definition.rollout !== undefined && observesGenerations(run);
  const isThere = conditionIn(object, run) !== undefined;
  if (!mayBeNew && !isThere) return [];
  const type = rolloutConditionOf(identity, definition.condition);
  const wasNew = mayBeNew && hasNewSpec(object, run, () => childrenOf(run));
  const concluding: RunHooks["concluding"] = ({ outcome }, status) => {
    if (outcome === "conflict" || outcome === "cancelled") return;
    // The write of a finalizer may have been answered with a newer spec, which the handler then got.
    const isNew = wasNew || (mayBeNew && status.generation !== object.metadata.generation);
    if (isNew && outcome !== "ready") status.note(type, NEW_SPEC);
    else if (isThere) status.note(type, null);
  };
  return [{ concluding }];
}

// A handler's own condition of that type has another reason.
function conditionIn(object: KubeObject, { definition, identity }: Pacer): JsonObject | undefined {
  const type = rolloutConditionOf(identity, definition.condition ?? "");
  const found = condition(fields(fields(object).status), type);
  return found?.reason === AWAITS_ROLLOUT || found?.reason === NEW_SPEC.reason ? found : undefined;
}

function isInherited(child: KubeObject): boolean {
  return isWorkloadKind(child) && child.metadata.annotations?.[APPLIED_ANNOTATION] === undefined;
}
