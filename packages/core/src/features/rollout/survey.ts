// Finds an object's workloads, in all its clusters.
import { keyOf, parsePlace, parsePlaceVia, placeOf, placeVia } from "../../cache/key.ts";
import { cachedChildrenOf, childrenOf, ownedKindsOf, type Owner } from "../../children/cached.ts";
import { inventoryOf } from "../../children/inventory.ts";
import type { Entry } from "../../children/rules/inventory.ts";
import { isWorkloadKind } from "../../children/rules/pods.ts";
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
  /** The same in each of its clusters that is open, and in the operator's own. */
  readonly everywhere: readonly Owner[];
}

/** A workload, with its whole body if the cache has that. */
export interface Workload {
  readonly kind: Kind;
  readonly key: string;
  readonly cluster: string | undefined;
  readonly object: KubeObject | undefined;
}

/** An object before a run's first change of it. */
export interface Beforehand {
  /** Whether each workload was ready, by `placeVia`. */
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
    mayRunPods:
      found.size > 0 ||
      owner.everywhere.flatMap(childrenOf).some(hasOperator) ||
      unopenedOf(owner).some(isWorkloadKind),
    isReady: saysReady(given, owner.definition.condition) && areWorkloadsReady,
  };
}

// The children that have Pods, by `placeVia`.
function workloadsOf(owner: Surveyed): Map<string, Workload> {
  const found = new Map<string, Workload>();
  for (const there of owner.everywhere) {
    const cluster = there.cluster.name;
    for (const kind of ownedKindsOf(there)) {
      const delegated = isDelegated(kind, owner.controllers);
      for (const { object, view } of cachedChildrenOf(there, kind)) {
        const key = keyOf(object);
        const workload = { kind, key, cluster, object: view.metadataOnly ? undefined : object };
        if (delegated || hasPods(object)) found.set(placeVia(cluster, placeOf(kind, key)), workload);
      }
    }
  }
  return found;
}

/** What the inventory has for the clusters that are not open. */
export function unopenedOf(owner: Surveyed): Entry[] {
  return inventoryOf(owner).filter(({ cluster }) => !runIn(owner, cluster));
}

/** The part of a run that is in a cluster, if that is open. */
export function runIn<T extends Owner>(
  { everywhere }: { readonly everywhere: readonly T[] },
  cluster: string | undefined,
): T | undefined {
  return everywhere.find((each) => each.cluster.name === cluster);
}

/** The workloads that a place waits for. One of a kind that the object no longer has is left out. */
export function awaitedBy(place: Place, owner: Surveyed): Workload[] {
  const found = place.all ? workloadsOf(owner) : new Map<string, Workload>();
  for (const id of place.workloads) {
    const { cluster, place: at } = parsePlaceVia(id);
    const { resource, key } = parsePlace(at);
    const there = runIn(owner, cluster);
    if (!there) continue;
    const kinds = [...ownedKindsOf(there), ...(cluster === undefined ? owner.definition.writes : [])];
    const kind = kinds.find((it) => qualifiedPlural(it) === resource);
    if (kind) found.set(id, { kind, key, cluster, object: there.cluster.cache.of(kind).bodyOf(key) });
    // `ctx.client` deletes Pods that no watch shows.
    else if (resource === qualifiedPlural(Pod)) found.set(id, { kind: Pod, key, cluster, object: undefined });
  }
  return [...found.values()];
}
