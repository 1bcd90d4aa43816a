// The edits that put one finalizer on and take it off. A merge patch would replace the whole list, and an
// apply would create the object again if it were gone.
import type { Edit } from "../json/diff.ts";
import type { KubeObject } from "./kind.ts";

/** Whether the object carries the finalizer. */
export function hasFinalizer(object: KubeObject | undefined, finalizer: string): boolean {
  return object?.metadata.finalizers?.includes(finalizer) ?? false;
}

/** Nothing, if the finalizer is there already, or if deletion has begun and it is too late. */
export function addFinalizerEdits(object: KubeObject, finalizer: string): Edit[] {
  const { finalizers, deletionTimestamp } = object.metadata;
  if (hasFinalizer(object, finalizer) || deletionTimestamp) return [];
  return [
    { op: "test", path: ["metadata", "deletionTimestamp"], value: null },
    { op: "test", path: ["metadata", "finalizers"], value: finalizers ?? null },
    { op: "add", path: ["metadata", "finalizers"], value: [...(finalizers ?? []), finalizer] },
  ];
}

/** Nothing, if none of the finalizers is there. */
export function removeFinalizerEdits(object: KubeObject, ...unwanted: string[]): Edit[] {
  const { finalizers = [] } = object.metadata;
  const positions = finalizers.flatMap((name, index) => (unwanted.includes(name) ? [index] : []));
  return positions.reverse().flatMap((index): Edit[] => [
    { op: "test", path: ["metadata", "finalizers", index], value: finalizers[index] },
    { op: "remove", path: ["metadata", "finalizers", index] },
  ]);
}

/** Refuses a finalizer that the server would refuse. */
export function checkFinalizer(name: string): void {
  if (/^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/.test(name)) return;
  throw new TypeError(
    `${JSON.stringify(name)} is not a finalizer's name. Use a form such as "example.com/cleanup".`,
  );
}
