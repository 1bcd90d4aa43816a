// The one line that the events of all watches stand in.

// Beyond this the watches pause. The API server keeps what comes meanwhile, or a list finds the difference.
const MOST_WAITING = 10_000;

/** Runs tasks one at a time, in order. A task must not reject. */
export class Line {
  #last: Promise<void> = Promise.resolve();
  #length = 0;

  /** Resolves when every task so far has ended. */
  get idle(): Promise<void> {
    return this.#last;
  }

  /** Nothing while there is room, and otherwise when there is again. */
  room(): Promise<void> | undefined {
    return this.#length > MOST_WAITING ? this.#last : undefined;
  }

  add(task: () => Promise<void>): void {
    this.#length++;
    this.#last = this.#last.then(async () => {
      // A backlog that needs no I/O would otherwise keep timers, signals and sockets waiting.
      await new Promise(setImmediate);
      await task();
      this.#length--;
    });
  }
}
