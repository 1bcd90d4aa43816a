import type { OperatorEvent } from "@trimtab/protocol/record";
import type { Store } from "../store/store.ts";

const MOST_WAITING = 200;

/** Events on their way into the store. Taken in together, they cost about a third less than one by one. */
export class Inbox {
  readonly #store: Store;
  readonly #waiting: OperatorEvent[] = [];
  readonly #onDelivery: (() => void) | undefined;
  #failure: { error: unknown } | undefined;

  /** `onDelivery` is called before anyone gets to read what has come. */
  constructor(store: Store, onDelivery?: () => void) {
    this.#onDelivery = onDelivery;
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
    this.#onDelivery?.();
    return this.#store;
  }
}
