import { CONFLICT_BACKOFF, FREE_CONFLICTS } from "../queue/queue.ts";
import { backoffDelay } from "../time/backoff.ts";
import { sleep } from "../time/clock.ts";

// About two minutes of trying. After that the slot goes to another object, and the whole run is repeated.
const MOST_CONFLICTS = 70;

/** Paces the attempts at one write that keeps losing races: five at once, then with backoff. */
export class Contention {
  readonly #signal: AbortSignal;
  #conflicts = 0;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Resolves when it is time for the next attempt, and throws `error` when there have been enough. */
  async lost(error: unknown): Promise<void> {
    if (++this.#conflicts > MOST_CONFLICTS) throw error;
    const paid = this.#conflicts - FREE_CONFLICTS;
    if (paid > 0) await sleep(backoffDelay(CONFLICT_BACKOFF, paid), this.#signal);
  }
}
