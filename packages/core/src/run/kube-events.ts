// Kubernetes Events. An Event's name is a hash of what it says, so a repeat, even after a restart, finds
// the one that is there and raises its count.
import { createHash } from "node:crypto";
import { hostname } from "node:os";
import { ApiError } from "../client/errors.ts";
import type { Identity } from "../definition/identity.ts";
import { isNamespaceTerminating } from "../definition/outcome.ts";
import { safeText } from "../events/serialize.ts";
import { Event } from "../kinds/index.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { ControllerHost } from "./host.ts";
import type { Notice, RunParts } from "./parts.ts";
import type { EventHistory } from "./state.ts";

/** The most Events that one object may write at once. After that it gets one for each five minutes. */
export const EVENT_BURST = 25;
const REFILL_EVERY = 300_000;
// Repeats leave this much of the allowance to Events that say something new.
const RESERVE = 10;
const MOST_REMEMBERED = 50;
const LONGEST_NOTE_BYTES = 1024;

/**
 * Records a run's Events. It never throws: an Event is not worth a failed run. A `routine` run, which no
 * change caused, writes only Events that the cluster does not have.
 */
export async function recordEvents(
  { faults, clock }: ControllerHost,
  run: RunParts,
  notices: readonly Notice[],
  routine: boolean,
): Promise<void> {
  const { definition, cluster, subject, observer } = run;
  if (cluster.dryRun) return;
  const object = subject.latest;
  try {
    for (const notice of notices) {
      if (await record(run, eventFor(run, object, notice), refill(run, clock.now()), routine))
        faults.clear(definition);
    }
  } catch (error) {
    if (
      error instanceof ApiError &&
      !isNamespaceTerminating(error) &&
      error.code !== 404 &&
      !cluster.closing.aborted
    ) {
      faults.report(definition, error, observer.redactor);
    }
  }
}

async function record(
  { clients }: RunParts,
  body: EventBody,
  history: EventHistory,
  routine: boolean,
): Promise<boolean> {
  const client = clients.for({ call: "event" }, "closing");
  const { name, namespace } = body.metadata;
  const known = history.counts.get(name);
  const count = known ?? { seen: 0, stored: false };
  if (routine && count.stored) return false;

  history.counts.delete(name);
  history.counts.set(name, count);
  for (const oldest of history.counts.keys()) {
    if (history.counts.size <= MOST_REMEMBERED) break;
    history.counts.delete(oldest);
  }
  count.seen++;
  if (history.allowance < (count.stored ? RESERVE + 1 : 1)) return false;

  const adopt = async (): Promise<boolean> => {
    const existing = await client.get(Event, name, { namespace });
    count.stored = existing !== undefined;
    if (existing) count.seen += (existing.series?.count ?? 1) - (routine ? 1 : 0);
    return count.stored;
  };
  if (routine && (await adopt())) return false;

  history.allowance--;
  if (!count.stored) {
    try {
      await client.create(Event, body);
      count.stored = true;
      return true;
    } catch (error) {
      if (!(error instanceof ApiError) || error.reason !== "AlreadyExists" || !(await adopt())) throw error;
    }
  }
  try {
    await client.patch(
      Event,
      name,
      { series: { count: count.seen, lastObservedTime: body.eventTime } },
      { namespace },
    );
  } catch (error) {
    // The server drops an Event after an hour.
    if (!(error instanceof ApiError) || error.code !== 404) throw error;
    await client.create(Event, body);
  }
  return true;
}

function refill({ state }: RunParts, now: number): EventHistory {
  const history = (state.events ??= { counts: new Map(), allowance: EVENT_BURST, refilled: now });
  history.allowance = Math.min(EVENT_BURST, history.allowance + (now - history.refilled) / REFILL_EVERY);
  history.refilled = now;
  return history;
}

function eventFor(
  { identity, observer }: RunParts,
  object: KubeObject,
  { type, reason, message }: Notice,
): EventBody {
  const action = object.metadata.deletionTimestamp ? "Finalize" : "Reconcile";
  return eventAbout(object, identity, {
    type,
    reason,
    action,
    note: safeText(message, observer.redactor, LONGEST_NOTE_BYTES),
  });
}

/** The body of an Event. */
export type EventBody = ReturnType<typeof eventAbout>;

/** An Event of a controller's about one of its objects. The note must be redacted. */
export function eventAbout(
  { apiVersion, kind, metadata }: KubeObject,
  { operator, controller }: Identity,
  { type, reason, action, note }: Omit<Notice, "message"> & { action: string; note: string },
) {
  const hash = createHash("sha256").update(
    JSON.stringify([metadata.uid, operator, controller, type, reason, note]),
  );
  // Some kinds allow names that an Event does not, such as `system:node`.
  const stem = (
    metadata.name
      .toLowerCase()
      .slice(0, 200)
      .match(/[a-z0-9]+/g) ?? ["event"]
  ).join("-");
  return {
    metadata: {
      name: `${stem}.${hash.digest("hex").slice(0, 16)}`,
      namespace: metadata.namespace ?? "default",
    },
    regarding: { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid },
    type,
    reason,
    note,
    action,
    reportingController: `${operator}.trimtab.dev/${controller}`,
    reportingInstance: hostname().slice(0, 128),
    // The server wants six decimals.
    eventTime: new Date().toISOString().replace("Z", "000Z"),
  };
}
