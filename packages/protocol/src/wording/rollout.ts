// How far a paced rollout has come, and what part an object has in it.
import { type ObjectState, subjectKey } from "../messages/index.ts";
import { AWAITS_ROLLOUT, type Diagnosis, type RolloutInfo } from "../record/index.ts";
import { describeSpan } from "./phrases.ts";

/** Whether an object waits for a place. It goes on as it was meanwhile, so that is no trouble. */
export function awaitsRollout({ paused, last }: Pick<ObjectState, "paused" | "last">): boolean {
  return !paused && last?.outcome === "waiting" && last.reason === AWAITS_ROLLOUT;
}

/** `3 done, 2 restarting, 45 pending, 2 at a time`. What an earlier process has done is not known. */
export function describeRollout({ done, restarting, waiting, atOnce }: RolloutInfo): string {
  const counts = [`${restarting.length} restarting`, `${waiting} pending`, `${atOnce} at a time`];
  return [...(done > 0 ? [`${done} done`] : []), ...counts].join(", ");
}

/** The part that an object has in its controller's rollout, as a sentence, if it has any. */
export function describePart(
  state: ObjectState,
  rollout: RolloutInfo | undefined,
  now: number,
): string | undefined {
  const place = placeOf(state, rollout);
  if (place)
    return `It has had a place for ${describeSpan(now - place.since)}, and keeps it until it is ready`;
  return rollout && awaitsRollout(state) ? "It waits for a place" : undefined;
}

/** Whether an object has a place in its controller's rollout, or waits for one. */
export function isInRollout(state: ObjectState, rollout: RolloutInfo | undefined): boolean {
  return rollout !== undefined && (awaitsRollout(state) || placeOf(state, rollout) !== undefined);
}

/** Whether a diagnosis is the object's own, or says why the rollout that it is in has stopped. */
export function concerns(
  { type, subject }: Diagnosis,
  state: ObjectState,
  rollout: RolloutInfo | undefined,
): boolean {
  if (subject?.controller !== state.controller) return false;
  return (
    subjectKey(subject) === subjectKey(state) || (type === "rollout-stopped" && isInRollout(state, rollout))
  );
}

function placeOf({ object: { namespace, name } }: ObjectState, rollout: RolloutInfo | undefined) {
  return rollout?.restarting.find(({ object }) => object.name === name && object.namespace === namespace);
}
