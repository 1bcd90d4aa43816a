// Finds an object's workloads in the cache.
import { keyOf, parsePlace, placeOf } from "../../cache/key.ts";
import { cachedChildrenOf, childrenOf, type Owner } from "../../children/cached.ts";
import type { Controller } from "../../definition/definition.ts";
import { Pod } from "../../kinds/index.ts";
import { isBuiltIn } from "../../resource/built-in.ts";
import { groupOf, type Kind, type KubeObject, qualifiedPlural } from "../../resource/kind.ts";
import type { Place } from "./place.ts";
import { saysReady } from "./waiting-status.ts";
import { hasPods, isDelegated, standingOf } from "./workloads.ts";

/** An object, and the operator that it is in. */
export interface Surveyed extends Owner {
  readonly controllers: readonly Controller[];
}

/** A workload, with its whole body if the cache has that. */
export interface Workload {
  readonly kind: Kind;
  readonly key: string;
  readonly object: KubeObject | undefined;
}

/** An object before a run's first change of it. */
export interface Beforehand {
  /** Whether each workload was ready, by `placeOf`. */
  readonly workloads: ReadonlyMap<string, boolean>;
  readonly mayRunPods: boolean;
  readonly areWorkloadsReady: boolean;
  /** The object says so too. */
  readonly isReady: boolean;
}

/** How an object is doing. `given` is the version that its run began with. */
export function survey(owner: Surveyed, given: KubeObject): Beforehand {
  const found = workloadsOf(owner);
  const workloads = new Map<string, boolean>();
  for (const [id, { object }] of found) if (object) workloads.set(id, standingOf(object)?.state === "ready");
  // Another operator may run Pods for it.
  const hasOperator = (child: KubeObject): boolean =>
    "status" in child && !isBuiltIn({ group: groupOf(child.apiVersion) });
  const areWorkloadsReady = [...workloads.values()].every(Boolean);
  return {
    workloads,
    areWorkloadsReady,
    mayRunPods: found.size > 0 || childrenOf(owner).some(hasOperator),
    isReady: saysReady(given, owner.definition.condition) && areWorkloadsReady,
  };
}

// The children that have Pods, by `placeOf`.
function workloadsOf(owner: Surveyed): Map<string, Workload> {
  const found = new Map<string, Workload>();
  for (const kind of owner.definition.owns) {
    const delegated = isDelegated(kind, owner.controllers);
    for (const { object, view } of cachedChildrenOf(owner, kind)) {
      const key = keyOf(object);
      if (delegated || hasPods(object))
        found.set(placeOf(kind, key), { kind, key, object: view.metadataOnly ? undefined : object });
    }
  }
  return found;
}

/** The workloads that a place waits for. One of a kind that the controller no longer declares is left out. */
export function awaitedBy(place: Place, owner: Surveyed): Workload[] {
  const { definition, cluster } = owner;
  const declared = [...definition.owns, ...definition.writes];
  const found = place.all ? workloadsOf(owner) : new Map<string, Workload>();
  for (const id of place.workloads) {
    const { resource, key } = parsePlace(id);
    const kind = declared.find((it) => qualifiedPlural(it) === resource);
    if (kind) found.set(id, { kind, key, object: cluster.cache.of(kind).bodyOf(key) });
    // `ctx.client` deletes Pods that no watch shows.
    else if (resource === qualifiedPlural(Pod)) found.set(id, { kind: Pod, key, object: undefined });
  }
  return [...found.values()];
}
