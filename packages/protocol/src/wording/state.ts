// Where an object stands, and what will happen to it.
import type { ObjectState } from "../messages/index.ts";
import { describeObject, type PauseInfo, type Related, type RunOutcome } from "../record/index.ts";
import { describeNextRun } from "./outcome.ts";
import { describeNeighbour, describeSpan } from "./phrases.ts";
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

/** `Website shop/home is waiting (SecretMissing): Secret tls does not exist`. */
export function describeState({ object, last, paused, pause, gone }: State): string {
  const name = describeObject(object);
  if (gone) return `${name} is gone: it was deleted, or is no longer this controller's`;
  if (paused) return `${name} is paused${describePause(pause)}`;
  if (!last) return `${name} is in its first run`;
  if (awaitsRollout({ paused, last })) return `${name} stays as it is for now: ${last.message}`;
  const state = `${name} ${Object.hasOwn(STATES, last.outcome) ? STATES[last.outcome] : `is ${last.outcome}`}`;
  const message = last.message ? `: ${last.message}` : "";
  if (last.outcome === "failed")
    return `${state}${last.attempt > 1 ? ` (${last.attempt} times in a row)` : ""}${message}`;
  return last.outcome === "waiting" || last.outcome === "stalled"
    ? `${state} (${last.reason})${message}`
    : state;
}

/** What follows the word "paused": `, which holds up its deletion: mending the disk`. */
export function describePause({ reason, holdsDeletion }: PauseInfo = {}): string {
  return `${holdsDeletion ? ", which holds up its deletion" : ""}${reason ? `: ${reason}` : ""}`;
}

/** What happens to an object next. `now` is the gateway's time. */
export function describeProspect({ running, next, last, paused, pause, gone }: State, now: number): string {
  if (running) return `Run ${running.id} has been in progress for ${describeSpan(now - running.started)}`;
  if (gone) return "Nothing";
  if (paused) return `Nothing, until it is resumed${pause?.holdsDeletion ? ". Then it is finalized" : ""}`;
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

/** `Deployment web is not ready yet: 1 of 2 replicas are available`. */
export function describeRelated({ object, state, message }: Related, from?: string): string {
  return `${describeNeighbour(object, from)} ${RELATED[state]}${message ? `: ${message}` : ""}`;
}
