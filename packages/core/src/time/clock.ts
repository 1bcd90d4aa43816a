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
