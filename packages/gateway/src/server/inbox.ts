import type { OperatorEvent } from "@trimtab/protocol/record";
import type { Store } from "../store/store.ts";

const MOST_WAITING = 200;

/** Events on their way into the store. Taken in together, they cost about a third less than one by one. */
export class Inbox {
  readonly #store: Store;
  readonly #waiting: OperatorEvent[] = [];
  #failure: { error: unknown } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Throws what an earlier event made the store throw: the publisher can report it, and a timer could not. */
  add(event: OperatorEvent): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (this.#waiting.push(event) >= MOST_WAITING) this.deliver();
    if (failure) throw failure.error;
  }

  /** Brings the store up to date, and gives it. This is the only way to it, so nobody reads one that is behind. */
  deliver(): Store {
    for (const event of this.#waiting.splice(0)) {
      try {
        this.#store.add(event);
      } catch (error) {
        this.#failure ??= { error };
      }
    }
    return this.#store;
  }
}
