import { onAbort, type Signal } from "./signal.ts";

/** Time as the state machines see it. Tests pass one that only moves when told to. */
export interface Clock {
  /** Milliseconds since an arbitrary start. Never goes backwards. */
  now(): number;
  /** Calls back once after `delay` milliseconds. Returns the function that cancels this. */
  after(delay: number, callback: () => void): () => void;
}

// Node fires a longer timeout (about 25 days) at once.
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** The machine's monotonic clock. */
export const systemClock: Clock = {
  now: () => performance.now(),
  after(delay, callback) {
    if (delay <= 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    let timer: NodeJS.Timeout;
    const arm = (remaining: number): void => {
      timer =
        remaining > LONGEST_TIMEOUT
          ? setTimeout(arm, LONGEST_TIMEOUT, remaining - LONGEST_TIMEOUT)
          : setTimeout(callback, remaining);
    };
    arm(delay);
    return () => clearTimeout(timer);
  },
};

/** Waits, or rejects with the signal's reason. */
export function sleep(delay: number, signal: Signal): Promise<void> {
  let cancel: (() => void) | undefined;
  const elapsed = new Promise<void>((resolve) => (cancel = systemClock.after(delay, resolve)));
  return abortable(elapsed, signal).finally(cancel);
}

/** Settles as `promise` does, or rejects with the signal's reason. The work itself goes on. */
export function abortable<T>(promise: Promise<T>, signal: Signal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    void promise.then(resolve, reject).finally(signal.aborted ? undefined : onAbort(signal, abort));
  });
}
