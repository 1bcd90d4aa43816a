// What the lists say of where an object stands. No I/O.
import type { ObjectState } from "@trimtab/protocol";
import { describeList } from "@trimtab/protocol/wording";
import { runStateOf, stateOf, type State } from "../parts/state.tsx";

/** After this long, an object that waits or is being deleted needs attention. */
export const LONG_WAIT = 120_000;

/** Whether its runs fail or have stalled, even if those are to finalize it. */
export function isFailing(row: ObjectState): boolean {
  const state = row.deleting ? hindranceOf(row) : stateOf(row);
  return state === "failed" || state === "stalled";
}

/** Since when it has been waiting, or being deleted, if it is. */
export function waitingSince(row: ObjectState): number | undefined {
  if (row.deleting) return row.deleting.since;
  return stateOf(row) === "waiting" ? (row.last?.first ?? row.last)?.ended : undefined;
}

/** What keeps this controller from letting go of an object that is being deleted, if anything does. */
export function hindranceOf(row: ObjectState): State | undefined {
  const state = runStateOf(row);
  const isStuck = row.last?.handler === "finalize" && ["failed", "stalled", "waiting"].includes(state);
  return row.deleting && (row.paused || isStuck) ? state : undefined;
}

/** Why it is in its state, if there is anything to say. */
export function messageOf(row: ObjectState): string | undefined {
  const { paused, pause, last, deleting } = row;
  if (paused) return pause?.reason;
  return deleting && !hindranceOf(row) ? describeFinalizers(deleting.finalizers) : last?.message;
}

function describeFinalizers(finalizers: readonly string[]): string | undefined {
  if (finalizers.length === 0) return undefined;
  return `Waits for the ${finalizers.length === 1 ? "finalizer" : "finalizers"} ${describeList(finalizers)}`;
}
