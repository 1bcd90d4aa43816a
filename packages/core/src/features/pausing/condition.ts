// What the status of a paused object says. All controllers of a kind word it alike, so they share one condition. No I/O.
import { type ConditionState, mergeConditions } from "../../definition/conditions.ts";
import { PAUSED_ANNOTATION } from "../../definition/identity.ts";
import { NO_REASON, pauseOf } from "../../definition/paused.ts";
import { cut } from "../../events/serialize.ts";
import type { Edit } from "../../json/diff.ts";
import { equal } from "../../json/value.ts";
import type { Condition, KubeObject } from "../../resource/kind.ts";
import { statusEdits } from "../../resource/status-edits.ts";

type Conditioned = KubeObject & { status?: { conditions?: unknown } };

const TYPE = "Paused";
// By these a handler's or another operator's condition of the same type is told from ours.
const REASONS = { plain: "PausedByAnnotation", deleting: "DeletionPaused" };

/** How much of a reason is repeated. An Event's note has room for this and one more sentence. */
export const LONGEST_REASON_BYTES = 900;

/** The message of the condition and of the Event, or `undefined` if the object is not paused. */
export function pauseMessageOf(object: KubeObject): string | undefined {
  const pause = pauseOf(object);
  if (pause === undefined) return undefined;
  const why =
    pause === NO_REASON ? `It has the annotation ${PAUSED_ANNOTATION}` : cut(pause, LONGEST_REASON_BYTES);
  return object.metadata.deletionTimestamp ? `Its deletion waits until it is resumed. ${why}` : why;
}

/** The condition by which an operator has acknowledged a pause, if the object has it. */
export function pauseConditionOf(object: KubeObject): Condition | undefined {
  const found = conditionsOf(object).find(isOfType);
  return found && Object.values(REASONS).includes(found.reason) ? found : undefined;
}

/** Whether the object has a condition of that type which is not ours. */
export function hasOthersCondition(object: KubeObject): boolean {
  return conditionsOf(object).some(isOfType) && !pauseConditionOf(object);
}

/** The edits that make the condition say what the annotation does. They touch nothing else in the status. */
export function conditionEdits(object: KubeObject, managesStatus: boolean, now: Date): Edit[] {
  const message = pauseMessageOf(object);
  const stored = pauseConditionOf(object);
  if (message === undefined && !stored) return [];
  // On another's kind it may be what that kind's own controller says, as Cluster API's do.
  if (!managesStatus && hasOthersCondition(object)) return [];
  const { deletionTimestamp, generation } = object.metadata;
  // Without it `kubectl wait` goes by the status's own, which stays behind.
  const observedGeneration = managesStatus ? generation : stored?.observedGeneration;
  const state: ConditionState | null =
    message === undefined
      ? null
      : {
          type: TYPE,
          status: "True",
          reason: deletionTimestamp ? REASONS.deleting : REASONS.plain,
          message,
          ...(observedGeneration !== undefined && { observedGeneration }),
        };
  const current = conditionsOf(object);
  const merged = mergeConditions(current, new Map([[TYPE, state]]), now);
  return equal(merged, current) ? [] : statusEdits(object, [["conditions", merged]]);
}

function conditionsOf({ status }: Conditioned): readonly Condition[] {
  return Array.isArray(status?.conditions) ? (status.conditions as Condition[]) : [];
}

// Every object of every controller gets here, and a foreign kind's list may hold anything.
function isOfType(condition: Condition | null): boolean {
  return condition?.type === TYPE;
}
