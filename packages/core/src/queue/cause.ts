/** Names an object in causes, events and logs. */
export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

/** One reason why a run was asked for. */
export interface Cause {
  /**
   * - `startup`: the object was there when the operator started.
   * - `created`, `edited`, `deleting`, `deselected`: the object itself changed.
   * - `child`, `read`: a child changed, or something that the last run read.
   * - `watch`: something in `watches` changed.
   * - `external`: `operator.enqueue` asked for it.
   * - `retry`, `timer`, `resync`: the last run failed, asked for this, or was long ago.
   */
  readonly type:
    | "startup"
    | "created"
    | "edited"
    | "deleting"
    | "deselected"
    | "child"
    | "read"
    | "watch"
    | "external"
    | "retry"
    | "timer"
    | "resync";
  /** The words given to `operator.enqueue`. */
  readonly reason?: string;
  /** The child, or the object that was read or watched. */
  readonly object?: ObjectRef;
  /** What last happened to that object. */
  readonly change?: "created" | "updated" | "deleted";
  /** The fields that changed, at most 20. Worked out only while a plugin listens. */
  readonly paths?: readonly string[];
  /** The field managers who set them. */
  readonly managers?: readonly string[];
  /** How many causes this one stands for, when several were merged. */
  readonly count?: number;
}

/** The most causes of one run, and the most paths of one cause, that are told apart. */
export const MOST_DETAILS = 20;

/** Adds a cause to a run's. One of the same type and object is merged with it. */
export function mergeCause(causes: Cause[], cause: Cause): void {
  const crowded = causes.length >= MOST_DETAILS && !causes.some((other) => isAlike(other, cause));
  const added: Cause = crowded ? { type: cause.type } : cause;
  const index = causes.findIndex((other) => isAlike(other, added));
  const earlier = causes[index];
  if (!earlier) {
    causes.push(added);
    return;
  }
  causes[index] = {
    ...added,
    ...((earlier.paths ?? added.paths) && {
      paths: union(earlier.paths, added.paths),
      managers: union(earlier.managers, added.managers),
    }),
    count: (earlier.count ?? 1) + 1,
  };
}

function isAlike(left: Cause, right: Cause): boolean {
  return (
    left.type === right.type &&
    left.reason === right.reason &&
    left.object?.name === right.object?.name &&
    left.object?.namespace === right.object?.namespace &&
    left.object?.kind === right.object?.kind &&
    left.object?.apiVersion === right.object?.apiVersion
  );
}

function union(left: readonly string[] = [], right: readonly string[] = []): string[] {
  return [...new Set([...left, ...right])].slice(0, MOST_DETAILS);
}
