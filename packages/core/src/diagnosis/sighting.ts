// What a change looks like to the search for loops: someone's edit, or a controller's answer to a write. No I/O.
import { idOf } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import { equal, extended } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";

/** A change that asks for a run. */
export interface Sighting {
  /** The object that changed, by `idOf`. */
  readonly id: string;
  /** Whether more than its status changed. */
  readonly isEdit: boolean;
  /** Whether it could be the answer to a write of that object. */
  readonly mayAnswer: boolean;
  /** Whether its controller says that it has now seen a new spec. */
  readonly acknowledges: boolean;
}

type Observed = KubeObject & { status?: { observedGeneration?: unknown } };

// The Deployment controller keeps this annotation as it does the status.
const REVISION = "deployment.kubernetes.io/revision";

/** Users edit their own objects, but seldom a child. So any change of a child may be an answer. */
export function sightingOf(change: Change<unknown>, isChild: boolean, cluster?: string): Sighting {
  const previous: Observed | undefined = change.previous;
  const current: Observed | undefined = change.current;
  const { kind = "", metadata: { namespace, name = "" } = {} } = current ?? previous ?? {};
  const isUpdate = previous !== undefined && previous.metadata.uid === current?.metadata.uid;
  const isEdit = !isUpdate || isEdited(previous, current);
  return {
    id: idOf({ kind, namespace, name, cluster }),
    isEdit,
    mayAnswer: isChild || !isEdit,
    acknowledges: isUpdate && previous.status?.observedGeneration !== current.status?.observedGeneration,
  };
}

function isEdited(previous: Observed, current: Observed): boolean {
  const [before, after] = [previous.metadata, current.metadata];
  if (before.generation !== after.generation || !equal(before.labels, after.labels)) return true;
  if (
    !equal(extended(before.annotations, { [REVISION]: "" }), extended(after.annotations, { [REVISION]: "" }))
  )
    return true;
  // With no generation to tell, a change that leaves the status alone was to something else.
  return after.generation === undefined && equal(previous.status, current.status);
}
