// A watch that is opened for a run can fail without the run's own cluster failing, and would then go on answering from
// what it last saw. So once a fault has lasted, its store refuses to answer, and those who rely on the kind are told.
import type { Clock } from "../time/clock.ts";
import type { Store } from "./store.ts";
import type { WatchFault } from "./watch-state.ts";

// A restart of one API server behind a load balancer passes sooner.
const LASTING = 3000;

/** Whether the watches of one kind can answer. */
export class Availability {
  readonly #clock: Clock;
  readonly #listeners = new Set<() => void>();
  readonly #suspects = new Map<Store, { error: Error; cancel: () => void }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Calls back when a watch begins or ceases to fail, or the kind to be served. Returns the function that ends this. */
  listen(listener: () => void): () => void {
    const entry = (): void => listener();
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  changed(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  noteFault(store: Store, fault: WatchFault | undefined): void {
    const suspect = this.#suspects.get(store);
    if (!fault || fault.type === "missing" || fault.type === "expired") {
      suspect?.cancel();
      this.#suspects.delete(store);
      if (store.failure && !store.closed) this.changed();
      store.failure = undefined;
    } else if (suspect) {
      suspect.error = fault.error;
      store.failure &&= fault.error;
    } else {
      const cancel = this.#clock.after(LASTING, () => {
        store.failure = this.#suspects.get(store)?.error;
        this.changed();
      });
      this.#suspects.set(store, { error: fault.error, cancel });
    }
  }

  stop(): void {
    for (const { cancel } of this.#suspects.values()) cancel();
  }
}
