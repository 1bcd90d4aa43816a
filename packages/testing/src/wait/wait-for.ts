import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import type { Duration } from "@trimtab/core";
import { anySignal, toMilliseconds } from "@trimtab/core/time";

/** Options of {@link waitFor}. */
export interface WaitOptions {
  /** 20 seconds by default. */
  readonly timeout?: Duration;
  /** The pause between checks. By default it grows from 10 to 100 ms, and in a long wait for an object to 500 ms. */
  readonly interval?: Duration;
  /** Completes the sentence "Timed out waiting for …". By default, the check's source. */
  readonly description?: string;
  readonly signal?: AbortSignal;
}

type Pending = false | null | undefined;

/**
 * Calls `check` until it gives something other than `false`, `null` or `undefined`, and returns that. A check
 * that throws is tried again, so it may hold assertions, and must then end in `return true`. The failure shows
 * the last answer or error. A check that hangs does not delay it.
 */
export async function waitFor<T>(
  check: (signal: AbortSignal) => T | Pending | PromiseLike<T | Pending>,
  options: WaitOptions = {},
): Promise<T> {
  return await poll(check, options, () => 100);
}

/** As {@link waitFor}. `longestPause` is given the time waited so far, and both are in milliseconds. */
export async function poll<T>(
  check: (signal: AbortSignal) => T | Pending | PromiseLike<T | Pending>,
  options: WaitOptions,
  longestPause: (waited: number) => number,
): Promise<T> {
  const timeout = toMilliseconds(options.timeout ?? { seconds: 20 }, "timeout");
  const interval = options.interval && toMilliseconds(options.interval, "interval");
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(timeout, 2 ** 31 - 1));
  const signal = options.signal ? anySignal([options.signal, deadline.signal]) : deadline.signal;
  const aborted = new Promise<undefined>((resolve) => {
    signal.addEventListener("abort", () => resolve(undefined), { once: true });
  });

  // Put into words only if it is the last, since that can cost more than the check.
  let last = () => "The check never finished.";
  let cause: unknown;
  const began = performance.now();
  try {
    for (
      let pause = 10;
      !signal.aborted;
      pause = Math.min(pause * 1.5, longestPause(performance.now() - began))
    ) {
      try {
        const answer = await Promise.race([check(signal), aborted]);
        if (answer !== false && answer !== null && answer !== undefined) return answer;
        if (signal.aborted) break;
        [last, cause] = [() => `The check last gave ${inspect(answer)}.`, undefined];
      } catch (error) {
        if (signal.aborted) break;
        [last, cause] = [() => (error instanceof Error ? error.message : inspect(error)), error];
      }
      await sleep(interval ?? pause, undefined, { signal }).catch(() => {});
    }
  } finally {
    clearTimeout(timer);
  }
  options.signal?.throwIfAborted();
  const description = options.description ?? sourceOf(check);
  throw new Error(`Timed out after ${timeout / 1000} s waiting for ${description}.\n${last()}`, { cause });
}

/** A function's source on one short line. */
export function sourceOf(check: (...args: never[]) => unknown): string {
  return String(check).replace(/\s+/g, " ").slice(0, 200);
}
