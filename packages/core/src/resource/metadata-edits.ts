// The edits of one finalizer or one annotation. A merge patch would replace the whole list of finalizers, and an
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

const ANNOTATIONS = ["metadata", "annotations"];

/** Sets or removes one annotation, and leaves the others alone. */
export function annotationEdits(object: KubeObject, name: string, value: string | undefined): Edit[] {
  const { annotations } = object.metadata;
  if (annotations?.[name] === value) return [];
  if (value === undefined) return [{ op: "remove", path: [...ANNOTATIONS, name] }];
  if (annotations) return [{ op: "add", path: [...ANNOTATIONS, name], value }];
  return [
    { op: "test", path: ANNOTATIONS, value: null },
    { op: "add", path: ANNOTATIONS, value: { [name]: value } },
  ];
}
