const NOTHING: ReadonlySet<never> = new Set();

/** Sets of values by key. A key takes no room once its last value is gone. */
export class Multimap<TValue> {
  readonly #sets = new Map<string, Set<TValue>>();

  get(key: string): ReadonlySet<TValue> {
    return this.#sets.get(key) ?? NOTHING;
  }

  keys(): Iterable<string> {
    return this.#sets.keys();
  }

  add(key: string, value: TValue): void {
    const set = this.#sets.get(key);
    if (set) set.add(value);
    else this.#sets.set(key, new Set([value]));
  }

  delete(key: string, value: TValue): void {
    const set = this.#sets.get(key);
    if (set?.delete(value) && set.size === 0) this.#sets.delete(key);
  }
}
