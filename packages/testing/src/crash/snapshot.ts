// What a scenario has left in the cluster.
import { type Kind, type KubeObject, readiness } from "@trimtab/core";

/** The name of the cluster that an object is in, unless that is the operator's. A symbol, so that it is no field. */
export const CLUSTER = Symbol("cluster");

/** An object of any of a scenario's clusters. */
export type Found = KubeObject & { readonly [CLUSTER]?: string | undefined };

/** The objects of one namespace at one moment, with their children elsewhere, and the user's state outside the cluster. */
export interface Snapshot {
  readonly namespace: string;
  readonly objects: readonly Found[];
  readonly outside: unknown;
  /** The state after the step before. */
  readonly previous?: Snapshot | undefined;
  /** The objects as a crash in this step left them. */
  readonly atCrash?: Snapshot | undefined;
}

/** Whether a Job has yet to end. */
export function isOpenJob(object: KubeObject): boolean {
  return object.kind === "Job" && readiness(object).state === "progressing";
}

/** An object whose owners are all gone, which the garbage collector has yet to delete. */
export function findGarbage(objects: readonly KubeObject[], kinds: readonly Kind[]): KubeObject | undefined {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  return objects.find(
    ({ metadata: { ownerReferences = [], deletionTimestamp } }) =>
      !deletionTimestamp &&
      ownerReferences.length > 0 &&
      ownerReferences.every((owner) => !uids.has(owner.uid) && kinds.some(({ kind }) => kind === owner.kind)),
  );
}
