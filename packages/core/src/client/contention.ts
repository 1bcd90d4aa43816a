// Writes that lose a race: when to try again.
import { conflictDelay } from "../time/backoff.ts";
import { sleep } from "../time/clock.ts";
import { Abort, type Signal } from "../time/signal.ts";

// About two minutes of trying. After that a run's slot goes to another object, and the whole run is repeated.
const MOST_CONFLICTS = 70;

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
