// What a tail has printed, so that it can go on over a new connection and print nothing twice.
import type { Entry } from "@trimtab/protocol";

const MOST_REMEMBERED = 2000;

// Neither the number nor the Pod: the same entry may come by another route, or from a history that was read back.
const keyOf = (entry: Entry) =>
  [entry.time, entry.type, "run" in entry && entry.run?.id, "message" in entry && entry.message].join();

/** The latest entries of one tail. */
export class Printed {
  /** Their times, by key. */
  readonly #times = new Map<string, number>();

  get isEmpty(): boolean {
    return this.#times.size === 0;
  }

  add(entries: readonly Entry[]): void {
    for (const entry of entries) this.#times.set(keyOf(entry), entry.time);
    for (const key of this.#times.keys()) {
      if (this.#times.size <= MOST_REMEMBERED) break;
      this.#times.delete(key);
    }
  }

  /** A test for entries of a new connection: whether one is neither printed by now, nor older than all that are. */
  newsSinceNow(): (entry: Entry) => boolean {
    const known = new Set(this.#times.keys());
    const floor = this.isEmpty ? 0 : Math.min(...this.#times.values());
    return (entry) => entry.time >= floor && !known.has(keyOf(entry));
  }
}
