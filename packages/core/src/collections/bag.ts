// A Set or a Map replaces its table after every few deletions. The old table keeps its entries and points to the new
// one, so once V8 has moved one table to the old generation, all that ever passes through follows it there, and
// stays until a full collection. What is in progress, such as runs and requests, is kept in this instead.

/** A few short-lived values, in the order that they were added. Deleting takes time in proportion to their number. */
export class Bag<T> implements Iterable<T> {
  readonly #values: T[] = [];

  get size(): number {
    return this.#values.length;
  }

  add(value: T): void {
    this.#values.push(value);
  }

  /** Says whether the value was there. */
  delete(value: T): boolean {
    const index = this.#values.indexOf(value);
    if (index >= 0) this.#values.splice(index, 1);
    return index >= 0;
  }

  filter(matches: (value: T) => boolean): T[] {
    return this.#values.filter(matches);
  }

  /** The values as they are now, whatever is added or deleted meanwhile. */
  [Symbol.iterator](): Iterator<T> {
    return this.#values.slice().values();
  }
}
