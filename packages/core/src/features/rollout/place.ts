// A place as it is stored on its holder, and when the holder is through with it. No I/O.
import type { RunOutcome } from "@trimtab/protocol/record";
import { parseJson } from "../../client/wire.ts";
import { type Identity, placeAnnotationOf } from "../../definition/identity.ts";
import { isJsonObject } from "../../json/value.ts";
import type { KubeObject } from "../../resource/kind.ts";
import type { Readiness } from "../../resource/readiness.ts";
import { timestamp } from "../../time/timestamp.ts";

/** What an object must get back to before the next may restart. It is never more than the object had before. */
export interface Place {
  /** When it was taken, as in a condition. */
  readonly since: string;
  /** The workloads that were ready and have been restarted or deleted, as `placeVia` names them. */
  readonly workloads: readonly string[];
  /** One was deleted. Any of the object's workloads may be its successor, so all must be ready. */
  readonly all: boolean;
  /** The object was ready, so a run of it must end ready. */
  readonly ready: boolean;
}

/** How a workload is doing. `undefined` if it does not exist. */
export type Standing = Pick<Readiness, "state" | "message"> | undefined;

/** An object's place, if it has one. A mark that someone has garbled still counts, until the next run frees it. */
export function placeIn({ metadata }: KubeObject, identity: Identity): Place | undefined {
  const text = metadata.annotations?.[placeAnnotationOf(identity)];
  if (text === undefined) return undefined;
  const parsed = parseJson(text);
  const { since, workloads, all, ready } = isJsonObject(parsed) ? parsed : {};
  return {
    since: typeof since === "string" ? since : "",
    workloads: Array.isArray(workloads) ? workloads.filter((it) => typeof it === "string") : [],
    all: all === true,
    ready: ready === true,
  };
}

/** A place that is taken now, and waits for no workload yet. */
export function newPlace(now: Date, ready: boolean): Place {
  return { since: timestamp(now), workloads: [], all: false, ready };
}

// An operator may replace a thousand Pods one by one. The earlier ones have been waited for by then.
const MOST_WORKLOADS = 50;

/** The place, with one more workload to wait for. */
export function awaiting(place: Place, workload: string, isDeleted: boolean): Place {
  const workloads = place.workloads.includes(workload) ? place.workloads : [...place.workloads, workload];
  const all = place.all || isDeleted || workloads.length > MOST_WORKLOADS;
  return { ...place, workloads: workloads.slice(-MOST_WORKLOADS), all };
}

/** Whether a place is free after a run, given how the workloads that it waits for are doing. */
export function isThrough(place: Place, outcome: RunOutcome, workloads: readonly Standing[]): boolean {
  if (outcome === "conflict" || outcome === "cancelled" || (place.ready && outcome !== "ready")) return false;
  // One that is absent may be about to be made again.
  const mayBeAbsent = outcome === "ready" || place.all;
  return workloads.every((standing) => (standing ? standing.state === "ready" : mayBeAbsent));
}
