// In Node 20 an AbortSignal outlives every quick collection, and keeps what it refers to in memory until a full one.
// Each run and each write of a leader must be abortable, so they get a plain object, and a real signal only on demand.
import { setMaxListeners } from "node:events";
import { Bag } from "../collections/bag.ts";

/** What the runtime's own waits take. */
export type Signal = AbortSignal | Abort;

/** An `AbortController` and its signal in one. */
export class Abort {
  aborted = false;
  reason: unknown;
  /** Only for {@link onAbort}. */
  readonly listeners = new Bag<() => void>();
  #controller: AbortController | undefined;

  /** The same as a real signal, for code that is not ours. */
  get native(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      setMaxListeners(0, this.#controller.signal);
      if (this.aborted) this.#controller.abort(this.reason);
    }
    return this.#controller.signal;
  }

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of this.listeners) listener();
    this.#controller?.abort(reason);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}

// A long-lived signal gets one listener however many calls share it, and none once they have ended.
const followers = new WeakMap<AbortSignal, Bag<() => void>>();

function tellFollowers(this: AbortSignal): void {
  for (const listener of followers.get(this) ?? []) listener();
}

/** Calls back when a signal that is not aborted yet aborts. Returns the function that ends this. */
export function onAbort(signal: Signal, listener: () => void): () => void {
  if (signal instanceof Abort) {
    signal.listeners.add(listener);
    return () => signal.listeners.delete(listener);
  }
  const group = followers.get(signal) ?? new Bag();
  if (group.size === 0) {
    followers.set(signal, group);
    signal.addEventListener("abort", tellFollowers);
  }
  group.add(listener);
  return () => {
    if (group.delete(listener) && group.size === 0) signal.removeEventListener("abort", tellFollowers);
  };
}

// Node's joined signal holds its sources weakly, so a timeout among them can be collected before it fires.
const sources = new WeakMap<AbortSignal, AbortSignal[]>();

/** `AbortSignal.any` for signals that may have no other holder. */
export function anySignal(signals: AbortSignal[]): AbortSignal {
  const joined = AbortSignal.any(signals);
  sources.set(joined, signals);
  return joined;
}

/** A signal that aborts when either does. */
export function either(first: Signal, second: Signal | undefined): Signal {
  return second
    ? anySignal([first, second].map((each) => (each instanceof Abort ? each.native : each)))
    : first;
}
