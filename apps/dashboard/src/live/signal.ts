/** A value that React can subscribe to. */
export interface Source<T> {
  readonly get: () => T;
  readonly subscribe: (listener: () => void) => () => void;
}

/** A source that can be set. */
export function signal<T>(initial: T): Source<T> & { readonly set: (value: T) => void } {
  const listeners = new Set<() => void>();
  let current = initial;
  return {
    get: () => current,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    set(value) {
      current = value;
      for (const listener of [...listeners]) listener();
    },
  };
}

/** Calls at once when things have been quiet, and otherwise once more when `interval` milliseconds are over. */
export function throttle(interval: number, call: () => void): () => void {
  let state: "idle" | "cooling" | "owed" = "idle";
  function fire() {
    state = "cooling";
    setTimeout(() => (state === "owed" ? fire() : (state = "idle")), interval);
    call();
  }
  return () => (state === "idle" ? fire() : void (state = "owed"));
}
