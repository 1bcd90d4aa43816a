// Writes that lose a race: how to tell, and when to try again.
import { conflictDelay } from "../time/backoff.ts";
import { sleep } from "../time/clock.ts";
import { Abort, type Signal } from "../time/signal.ts";
import { ApiError } from "./errors.ts";

// About two minutes of trying. After that a run's slot goes to another object, and the whole run is repeated.
const MOST_CONFLICTS = 70;

/** Whether a write lost a race. A fight over a field's ownership has the same code, but does not pass. */
export function isConflict(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    error.reason === "Conflict" &&
    !error.causes.some(({ reason }) => reason === "FieldManagerConflict")
  );
}

/** Whether a JSON patch did not fit the object. Unlike a failed validation, the answer names no field. */
export function isFailedTest(error: unknown): boolean {
  return error instanceof ApiError && error.code === 422 && error.causes.length === 0;
}

/** Paces the attempts at one write that keeps losing races: five at once, then with backoff. */
export class Contention {
  readonly #signal: Signal | undefined;
  #conflicts = 0;

  constructor(signal: Signal | undefined) {
    this.#signal = signal;
  }

  /** Resolves when it is time for the next attempt, and throws `error` when there have been enough. */
  async lost(error: unknown): Promise<void> {
    if (++this.#conflicts > MOST_CONFLICTS) throw error;
    const delay = conflictDelay(this.#conflicts);
    if (delay > 0) await sleep(delay, this.#signal ?? new Abort());
  }
}
