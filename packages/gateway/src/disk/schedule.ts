// When events are taken into the store, and so written to disk, although no client asks.
import type { OperatorEvent } from "@trimtab/protocol/record";

// The most that a kill loses, in milliseconds.
const BATCH_DELAY = 100;
// A handler that spins or runs out of memory lets no timer fire, and its run is the one that the next start must
// name. So the start of a run is written at once, unless so many begin in one batch that this would be felt.
const MOST_STARTS = 20;

/** Calls `write` soon after each event, in batches. */
export class WriteSchedule {
  readonly #write: () => void;
  #timer: NodeJS.Timeout | undefined;
  #starts = 0;

  constructor(write: () => void) {
    this.#write = write;
  }

  note({ type }: OperatorEvent): void {
    if (type === "operator" || (type === "run-started" && this.#starts++ < MOST_STARTS)) this.#write();
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#starts = 0;
      this.#write();
    }, BATCH_DELAY).unref();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
