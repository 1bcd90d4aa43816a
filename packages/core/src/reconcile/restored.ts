// Velero restores custom resources after their children, one kind at a time. So a restored owner can run while what
// it lists is not back yet, and would prune the children that were restored for those, passwords and all. No I/O.
import type { KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import { byOwner, canReference, controllerOf, isKept } from "./marks.ts";

const RESTORE_LABEL = "velero.io/restore-name";
const LONGEST_RESTORE = 60 * 60_000;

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
export function graceOf({ lookup, subject }: ApplyHost, child: KubeObject): number {
  if (!lookup.mayBeIncomplete || !child.metadata.labels?.[RESTORE_LABEL] || !isLoose(child, subject.latest))
    return 0;
  const age = Date.now() - Date.parse(child.metadata.creationTimestamp ?? "");
  return age < LONGEST_RESTORE ? LONGEST_RESTORE - age : 0;
}
