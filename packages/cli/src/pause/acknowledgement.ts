// Whether an operator has seen a pause, or its end. It says so in a condition, or where it writes none, in an Event.
import type { Client, KubeObject } from "@trimtab/core";
import { Event } from "@trimtab/core/kinds";
import { pauseConditionOf, pauseMessageOf } from "@trimtab/core/pause";
import { ifAllowed } from "../cluster/forbidden.ts";

/** What the cluster shows of an operator's answer. */
export interface Signs {
  /** What the condition and the Event say of the present pause. Absent if there is none. */
  readonly expected: string | undefined;
  /** The message of the condition, if it is there. */
  readonly condition: string | undefined;
  /** The last Event about its pauses. */
  readonly event: { readonly reason?: string; readonly note?: string; readonly time: string } | undefined;
}

/** Reads the signs on an object. Someone who may not list Events has only the condition to go by. */
export async function signsOf(client: Client, object: KubeObject): Promise<Signs> {
  const { uid, namespace = "default" } = object.metadata;
  const events = (await ifAllowed(client.list(Event, { namespace, fields: { "regarding.uid": uid } }))) ?? [];
  const [event] = events
    .filter(({ action }) => action === "Pause" || action === "Resume")
    .filter(({ reportingController }) => reportingController?.includes(".trimtab.dev/"))
    .map(({ reason, note, series, eventTime }) => ({
      reason,
      note,
      time: series?.lastObservedTime ?? eventTime,
    }))
    .sort((a, b) => b.time.localeCompare(a.time));
  return { expected: pauseMessageOf(object), condition: pauseConditionOf(object)?.message, event };
}

/** Whether the signs `now` acknowledge what the annotation says. `before` are those from before it was set or removed. */
export function isAcknowledged(before: Signs, { expected, condition, event }: Signs): boolean {
  // An Event that was there already may be of an earlier pause, unless the pause is still the same.
  const isCurrent = event?.time !== before.event?.time || expected === before.expected;
  if (expected === undefined)
    return (
      condition === undefined &&
      (before.condition !== undefined || (isCurrent && event?.reason === "Resumed"))
    );
  return condition === expected || (isCurrent && event?.reason === "Paused" && event.note === expected);
}
