// Which of an object's Events still count. They are kept for an hour, long after what they tell of. No I/O.
import { isLater } from "../../cache/key.ts";
import type { Event } from "../../kinds/control-plane.ts";

/** Orders by when each was last written. Their own times are in whole seconds, and from several clocks. */
export function latestFirst(events: readonly Event[]): Event[] {
  return events.toSorted((a, b) =>
    isLater(a.metadata.resourceVersion, b.metadata.resourceVersion) ? -1 : 1,
  );
}

/** Whether an Event last happened at a time or after it. */
export function happenedSince(event: Event, time: string | undefined): boolean {
  const last = event.series?.lastObservedTime ?? event.deprecatedLastTimestamp ?? event.eventTime;
  return !time || !last || Date.parse(last) >= Date.parse(time);
}

/** The warnings that no step forward has followed. */
export function standingWarnings(events: readonly Event[]): Event[] {
  const progress = events.findIndex(({ type }) => type !== "Warning");
  return events.slice(0, progress < 0 ? undefined : progress);
}

/** Why a workload cannot create a Pod, unless it has created one since. */
export function creationFailure(events: readonly Event[]): string | undefined {
  const last = events.find(({ reason }) => reason === "FailedCreate" || reason === "SuccessfulCreate");
  return last?.reason === "FailedCreate"
    ? last.note?.replace(/^\(combined from similar events\): /, "")
    : undefined;
}
