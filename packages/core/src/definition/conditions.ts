// Conditions as kstatus reads them: Ready always, Reconciling and Stalled only while they are true.
import type { RunOutcome } from "@trimtab/protocol/record";
import { extended } from "../json/value.ts";
import type { Condition, KubeObject } from "../resource/kind.ts";
import { timestamp } from "../time/timestamp.ts";

/** A condition before it has a time. */
export type ConditionState = Omit<Condition, "lastTransitionTime">;

/** Conditions to set, by type. `null` removes one. */
export type ConditionChanges = ReadonlyMap<string, ConditionState | null>;

/** The types that a kind's main controller writes by itself. */
export const KSTATUS_TYPES: readonly string[] = ["Ready", "Reconciling", "Stalled"];

/** The server's limit on a condition's message. */
export const LONGEST_MESSAGE_BYTES = 32_768;

/** Refuses what the server would refuse as a reason. */
export function checkReason(reason: string): string {
  if (typeof reason === "string" && reason.length <= 128 && /^[A-Za-z]([\w,:]*\w)?$/.test(reason))
    return reason;
  throw new TypeError(
    `${JSON.stringify(reason)} cannot be a reason. Use one CamelCase word, such as "SecretMissing", and put ` +
      `the sentence in the message.`,
  );
}

/** Refuses what the server would refuse as a condition's type. */
export function checkConditionType(type: string): void {
  if (
    typeof type === "string" &&
    /^([a-z0-9][-a-z0-9.]{0,252}\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/.test(type)
  )
    return;
  throw new TypeError(
    `${JSON.stringify(type)} cannot be a condition's type. Use one word, such as "DnsReady".`,
  );
}

/** What a run's end says in the controller's condition. Some ends say nothing about the object. */
export function conditionsFor(
  type: string,
  { outcome, reason, message }: { outcome: RunOutcome; reason: string; message: string },
): [string, ConditionState | null][] {
  if (outcome === "conflict" || outcome === "cancelled" || outcome === "finalized") return [];
  const own: [string, ConditionState] = [
    type,
    { type, status: outcome === "ready" ? "True" : "False", reason, message },
  ];
  if (type !== "Ready") return [own];
  const flag = (name: string, raised: boolean): [string, ConditionState | null] => [
    name,
    raised ? { type: name, status: "True", reason, message } : null,
  ];
  return [
    own,
    flag("Reconciling", outcome === "waiting" || outcome === "failed"),
    flag("Stalled", outcome === "stalled"),
  ];
}

/** The list after the changes. Others' conditions stay as they are, and a time moves only with its status. */
export function mergeConditions(
  current: readonly Condition[],
  changes: ConditionChanges,
  now: Date,
): Condition[] {
  const timed = (state: ConditionState, earlier?: Condition): Condition =>
    extended(state, {
      lastTransitionTime: (earlier?.status === state.status && earlier.lastTransitionTime) || timestamp(now),
    });
  const merged = current.flatMap((condition) => {
    const change = changes.get(condition.type);
    if (change === undefined) return [condition];
    return change ? [isSame(change, condition) ? condition : timed(change, condition)] : [];
  });
  for (const [type, change] of changes) {
    if (change && !current.some((condition) => condition.type === type)) merged.push(timed(change));
  }
  return merged;
}

// A built-in kind leaves out an empty message, and may add fields of its own.
function isSame(state: ConditionState, stored: Partial<Condition>): boolean {
  return (
    state.status === stored.status &&
    state.reason === stored.reason &&
    state.message === (stored.message ?? "") &&
    state.observedGeneration === stored.observedGeneration
  );
}

/** Whether an object's status speaks of its present spec, so that a run will probably find nothing to do. */
export function isObserved({
  metadata,
  status,
}: KubeObject & { status?: { observedGeneration?: number } }): boolean {
  return !metadata.deletionTimestamp && status?.observedGeneration === metadata.generation;
}
