import type { Cause } from "@trimtab/protocol/record";
import { extended } from "../json/value.ts";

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
  causes[index] = extended(added, {
    ...((earlier.paths ?? added.paths) && {
      paths: union(earlier.paths, added.paths),
      managers: union(earlier.managers, added.managers),
    }),
    ...((earlier.runs ?? added.runs) && { runs: union(earlier.runs, added.runs) }),
    count: (earlier.count ?? 1) + 1,
  });
}

function isAlike(left: Cause, right: Cause): boolean {
  return (
    left.type === right.type &&
    left.reason === right.reason &&
    left.object?.name === right.object?.name &&
    left.object?.namespace === right.object?.namespace &&
    left.object?.cluster === right.object?.cluster &&
    left.object?.kind === right.object?.kind &&
    left.object?.apiVersion === right.object?.apiVersion
  );
}

function union(left: readonly string[] = [], right: readonly string[] = []): string[] {
  return [...new Set([...left, ...right])].slice(0, MOST_DETAILS);
}
