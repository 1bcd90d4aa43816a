// What counts as a workload in a rollout, and what a write does to one.
import { changesBetween, owns } from "../../cache/managed-fields.ts";
import type { IntendedWrite, OwnerRun } from "../../children/owner-run.ts";
import { applyEntry } from "../../children/rules/applied.ts";
import { isWorkloadKind, runsPods, takesPods } from "../../children/rules/pods.ts";
import { messageOf } from "../../client/errors.ts";
import { type Controller, type ControllerDefinition, definitionOf } from "../../definition/definition.ts";
import { APPLIED_ANNOTATION } from "../../definition/identity.ts";
import { equal, valueAt } from "../../json/value.ts";
import { isBuiltIn } from "../../resource/built-in.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import { readiness } from "../../resource/readiness.ts";
import type { Standing } from "./place.ts";

/** `restart` replaces Pods. `change` does not, but may be the first part of a version that does. */
export type Effect = "restart" | "change" | "none";

/**
 * Whether one of the operator's controllers may run Pods for the objects of a kind. That one takes its parent's write
 * for a user's edit, so the parent must do the pacing.
 */
export function isDelegated(kind: Kind, controllers: readonly Controller[]): boolean {
  const mayRunPods = (owned: Kind): boolean => isWorkloadKind(owned) || !isBuiltIn(owned);
  const isOpen = ({ ownsAnyKind, clusters }: ControllerDefinition): boolean =>
    ownsAnyKind || clusters.length > 0;
  return (
    !isBuiltIn(kind) &&
    controllers.some(
      (it) =>
        it.kind.group === kind.group &&
        it.kind.kind === kind.kind &&
        (it.owns.some(mayRunPods) || isOpen(definitionOf(it))),
    )
  );
}

/** Whether an object has Pods now. Of an earlier operator's child, the cache may have only the metadata. */
export function hasPods(object: KubeObject): boolean {
  if (!("spec" in object)) return isWorkloadKind(object);
  // Such a Pod is a task, which ends by itself.
  const isTask = object.kind === "Pod" && valueAt(object, ["spec", "restartPolicy"]) !== "Always";
  return !isTask && runsPods(object);
}

/** What a write would do. It is rehearsed only if that can matter. Without `countsChanges`, only a restart does. */
export async function judge(
  { controllers, identity }: Pick<OwnerRun, "controllers" | "identity">,
  write: IntendedWrite,
  countsChanges: boolean,
): Promise<Effect> {
  const { kind, live } = write;
  const delegated = write.verb !== "patch" && isDelegated(kind, controllers);
  const isWorkload = delegated || hasPods(live);
  if (!isWorkload && (!countsChanges || write.verb === "patch")) return "none";
  if (!("rehearse" in write)) {
    // To remove a Pod that does not work is a repair.
    if (live.kind === "Pod") return isWorkload && standingOf(live)?.state === "ready" ? "restart" : "none";
    if (live.kind === "Job" && write.verb === "delete") return "none";
    return isWorkload ? "restart" : "change";
  }
  const after = await write.rehearse();
  if (write.verb === "patch") return takesPods(live, after) ? "restart" : "none";
  const effect = effectOf(live, after, { manager: identity.fieldManager, delegated });
  return effect === "restart" && !isWorkload ? "change" : effect;
}

/** What an apply does to a child. `after` is the answer to its dry run. */
export function effectOf(
  before: KubeObject,
  after: KubeObject,
  { manager, delegated }: { manager: string; delegated: boolean },
): Effect {
  if (takesPods(before, after)) return "restart";
  const edits = changesBetween(before, after).filter(
    ({ path }) => path[0] !== "metadata" && path[0] !== "status" && !equal(path, ["spec", "replicas"]),
  );
  if (edits.length === 0) return "none";
  if (delegated) return "restart";
  const hashIn = ({ metadata }: KubeObject): unknown => metadata.annotations?.[APPLIED_ANNOTATION];
  if (hashIn(before) !== hashIn(after)) return "change";
  // A Secret's values are no part of the hash. But whoever else changes a field takes it from us.
  const entry = applyEntry(before, manager);
  const isOurs = edits.some(({ op, path }) => op === "replace" && entry && owns(entry, before, path));
  return isOurs ? "change" : "none";
}

/** How a workload is doing. A kind's readyWhen is the user's code, and may throw. */
export function standingOf(workload: KubeObject | undefined): Standing {
  try {
    return workload && readiness(workload);
  } catch (error) {
    return { state: "failed", message: `Its kind's readyWhen threw: ${messageOf(error)}` };
  }
}
