// Whether the holders of places are getting anywhere, and what to say when none is. No I/O.
import { describeDelay, describeObject, type Diagnosis, type SubjectRef } from "@trimtab/protocol/record";
import { Recent } from "../../collections/recent.ts";

/** How a holder is doing at one moment. */
export interface Sight {
  readonly subject: SubjectRef;
  /** `ready`: as far as the cache shows, a run would free its place. */
  readonly state: "ready" | "progressing" | "failed" | "paused";
  /** What it waits for, as the rest of a sentence about it. */
  readonly obstacle: string;
  /** Differs whenever a workload has a new spec, or other counts. */
  readonly signature: string;
}

const FIRST_NUDGE = 1000;
const LONGEST_NUDGE = 60_000;
const MOST_SIGNATURES = 100;
const MOST_NAMED = 3;

/** One holder's progress. Times are in milliseconds, on any one clock. */
export class Progress {
  /** A Pod that crashes over and over goes back and forth, which is no progress. */
  readonly #seen = new Recent(MOST_SIGNATURES);
  #movedAt = 0;
  #nudge: { at: number; delay: number } | undefined;

  /**
   * Takes in a sight, and says whether to run the holder. A change of its workload mostly does that, but a filter may
   * drop the change, and some workloads are not watched.
   */
  see({ state, signature }: Sight, now: number): boolean {
    if (this.#seen.add(signature)) this.#movedAt = now;
    this.#nudge = state === "ready" ? (this.#nudge ?? { at: now, delay: FIRST_NUDGE }) : undefined;
    if (!this.#nudge || now < this.#nudge.at + this.#nudge.delay) return false;
    this.#nudge = { at: now, delay: Math.min(2 * this.#nudge.delay, LONGEST_NUDGE) };
    return true;
  }

  isStuck({ state }: Sight, now: number, deadline: number): boolean {
    return state === "failed" || now - this.#movedAt >= deadline;
  }
}

/** The diagnosis of a rollout whose holders are all stuck. */
export function stopped(
  id: string,
  holders: readonly Sight[],
  { deadline, annotation }: { deadline: number; annotation: string },
): Diagnosis {
  const haveFailed = holders.every(({ state }) => state === "failed");
  const why = haveFailed ? "has failed" : `has made no progress for ${describeDelay(deadline)}`;
  const told = holders
    .slice(0, MOST_NAMED)
    .map(({ subject, obstacle }) => `${describeObject(subject.object)} ${obstacle.replace(/\.$/, "")}.`);
  if (holders.length > MOST_NAMED) told.push(`${holders.length - MOST_NAMED} more have a place.`);
  const resume = holders.some(({ state }) => state === "paused")
    ? "Resume what is paused, since it keeps its place. "
    : "";
  return {
    id,
    type: "rollout-stopped",
    message: `The rollout has stopped, because each object that has a place ${why}. ${told.join(" ")} The others stay as they are.`,
    fix:
      `${resume}Mend or roll back the change, which then reaches these objects first. If the fault is an object's ` +
      `own, remove its annotation ${annotation} to let the next one start.`,
    ...(holders[0] && { subject: holders[0].subject }),
  };
}
