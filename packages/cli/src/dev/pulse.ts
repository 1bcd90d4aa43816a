// The gateway lives in the parent, so its own heartbeat does not show that the operator's process has stopped turning.
import { PULSE } from "./messages.ts";

const MOST_MISSED = 4;

/** Tells when a process falls silent, and when it speaks again. */
export class Pulse {
  readonly #onChange: (isSilent: boolean) => void;
  readonly #timer: NodeJS.Timeout;
  #missed = 0;

  constructor(onChange: (isSilent: boolean) => void) {
    this.#onChange = onChange;
    // Turns are counted and not time, or a laptop that wakes would find every process frozen.
    this.#timer = setInterval(() => {
      if (++this.#missed === MOST_MISSED) onChange(true);
    }, PULSE).unref();
  }

  /** Notes a sign of life. */
  feel(): void {
    if (this.#missed >= MOST_MISSED) this.#onChange(false);
    this.#missed = 0;
  }

  /** For a process that has ended, and so is not frozen. */
  stop(): void {
    clearInterval(this.#timer);
    this.feel();
  }
}
