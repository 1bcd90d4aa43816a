// Where an object stands, and what will happen to it.
import type { ObjectState } from "../messages/index.ts";
import {
  type Deletion,
  describeObject,
  type PauseInfo,
  type Related,
  type RunOutcome,
} from "../record/index.ts";
import { describeAsOf } from "./outage.ts";
import { describeNextRun } from "./outcome.ts";
import { describeList, describeNeighbour, describeSpan } from "./phrases.ts";
import { awaitsRollout } from "./rollout.ts";

type State = ObjectState & { readonly gone?: boolean };

const STATES: Record<RunOutcome, string> = {
  ready: "is ready",
  finalized: "is finalized",
  waiting: "is waiting",
  failed: "is failing",
  stalled: "is stalled",
  conflict: "lost a race with another writer",
  cancelled: "had its run cancelled",
};

/** `Website shop/home is waiting (SecretMissing): Secret tls does not exist`. `now` is the gateway's time. */
export function describeState(state: State, now = Date.now()): string {
  const mark = state.asOf === undefined ? "" : ` (${describeAsOf(state.asOf, now)})`;
  return `${describeObject(state.object)} ${standing(state, state.asOf || now)}${mark}`;
}

function standing({ last, running, paused, pause, deleting, gone }: State, now: number): string {
  if (gone) return "is gone: it was deleted, or is no longer this controller's";
  if (deleting) {
    const deletion = `is being deleted${describeDeletion(deleting, now)}`;
    if (paused) return `${deletion}. It is paused${describePause(pause)}`;
    const isStuck = last?.handler === "finalize" && ["failed", "stalled", "waiting"].includes(last.outcome);
    return isStuck ? `${deletion}. Its finalize ${afterRun(last)}` : deletion;
  }
  if (paused) return `is paused${describePause(pause)}`;
  if (!last) return running ? "is in its first run" : "is queued for its first run";
  return awaitsRollout({ paused, last }) ? `stays as it is for now: ${last.message}` : afterRun(last);
}

function afterRun({ outcome, reason, message, attempt }: NonNullable<State["last"]>): string {
  const state = Object.hasOwn(STATES, outcome) ? STATES[outcome] : `is ${outcome}`;
  const detail = message ? `: ${message}` : "";
  if (outcome === "failed") return `${state}${attempt > 1 ? ` (${attempt} times in a row)` : ""}${detail}`;
  return outcome === "waiting" || outcome === "stalled" ? `${state} (${reason})${detail}` : state;
}

/** What follows the words "being deleted": `, and has waited 5 min for the finalizer example.com/backup`. */
export function describeDeletion({ since, finalizers }: Deletion, now: number): string {
  // With a grace period, the API server dates a deletion at the end of it.
  const span = now - since >= 1000 ? describeSpan(now - since) : undefined;
  if (finalizers.length === 0) return span ? `, and has been for ${span}` : "";
  const what = `the finalizer${finalizers.length > 1 ? "s" : ""} ${describeList(finalizers)}`;
  return `, and ${span ? `has waited ${span}` : "waits"} for ${what}`;
}

/** `1 of 2 children ready`, or nothing if it has none. Nobody looks at the children of an object that is going. */
export function describeChildren({ children, readyChildren, deleting, gone }: State): string | undefined {
  if (children === 0) return undefined;
  if (gone || deleting) return `${children} ${children === 1 ? "child" : "children"} at its last run`;
  return `${readyChildren} of ${children} children ready`;
}

/** What follows the word "paused": `, which holds up its deletion: mending the disk`. */
export function describePause({ reason, holdsDeletion }: PauseInfo = {}): string {
  return `${holdsDeletion ? ", which holds up its deletion" : ""}${reason ? `: ${reason}` : ""}`;
}

/** What happens to an object next. `now` is the gateway's time. */
export function describeProspect(state: State, now: number): string {
  const { running, next, last, paused, pause, deleting, asOf, gone } = state;
  if (asOf !== undefined) return "Not known, until the operator reports on it again";
  if (running) return `Run ${running.id} has been in progress for ${describeSpan(now - running.started)}`;
  if (gone) return "Nothing";
  if (paused) return `Nothing, until it is resumed${pause?.holdsDeletion ? ". Then it is finalized" : ""}`;
  if (deleting && !next && (last?.handler !== "finalize" || last.outcome === "finalized"))
    return "It goes when its last finalizer is removed";
  if (!last) return "Its first run, when its turn in the queue comes";
  const change = "it, a child or something that it read changes";
  if (awaitsRollout({ paused, last })) return `A run when it gets a place in the rollout, or when ${change}`;
  if (next) return `${describeNextRun({ cause: next.cause, delay: next.at - now })}, or a run when ${change}`;
  return `${last?.outcome === "stalled" ? "No retry, and no" : "No"} run until ${change}`;
}

const RELATED = {
  ready: "is ready",
  progressing: "is not ready yet",
  failed: "has failed",
  absent: "does not exist",
};

/** `Deployment web is not ready yet: 1 of 2 replicas are available`. Of an owner that `isGone`, no state is known. */
export function describeRelated(related: Related, from?: string, isGone = false): string {
  const { relation, object, state, message } = related;
  if (isGone)
    return `${describeNeighbour(object, from)} was ${relation === "child" ? "its child" : "read by it"}`;
  return `${describeNeighbour(object, from)} ${RELATED[state]}${message ? `: ${message}` : ""}`;
}
