// A backup tool restores one kind at a time. So a restored owner can run while what it lists is not back yet, and
// would prune the children that were restored for those, passwords and all. No I/O.
import type { KubeObject } from "../../resource/kind.ts";
import { byOwner, canReference, controllerOf, isKept } from "./marks.ts";

const RESTORE_LABEL = "velero.io/restore-name";
const LONGEST_RESTORE = 60 * 60_000;
// The server dates a new object's fields before its admission webhooks run, and the object itself after them.
const LONGEST_CREATION = 60_000;

/** For how many more milliseconds the restore that brought this object back may go on. 0 if none did. */
export function restoreTimeLeft({ metadata }: KubeObject): number {
  const created = Date.parse(metadata.creationTimestamp ?? "");
  const left = created + LONGEST_RESTORE - Date.now();
  // Whatever the tool, fields that are older than their object have come from a backup.
  const isRestored =
    Boolean(metadata.labels?.[RESTORE_LABEL]) ||
    metadata.managedFields?.some(({ time = "" }) => Date.parse(time) < created - LONGEST_CREATION);
  return isRestored && left > 0 ? left : 0;
}

/** Whether a child has yet to be attached to its owner, so that it would not go with it. */
export function isLoose(child: KubeObject, owner: KubeObject): boolean {
  if (controllerOf(child)) return false;
  return (
    byOwner(child) !== owner.metadata.uid || (!isKept(child) && canReference(owner, child.metadata.namespace))
  );
}

/**
 * For how many more milliseconds a child that the run has not applied is to be left as it is: 0 unless it is loose
 * and newly restored, and the run has read something that may be incomplete.
 */
export function graceOf(
  { lookup, subject }: { lookup: { mayBeIncomplete: boolean }; subject: { latest: KubeObject } },
  child: KubeObject,
): number {
  return lookup.mayBeIncomplete && isLoose(child, subject.latest) ? restoreTimeLeft(child) : 0;
}
