/** How a delay grows, in milliseconds. */
export interface Backoff {
  readonly first: number;
  readonly longest: number;
}

/**
 * The delay after `failures` failures in a row: it doubles each time, and is then shortened by up to a
 * quarter, so that what failed together does not come back together.
 */
export function backoffDelay(backoff: Backoff, failures: number, random: () => number = Math.random): number {
  const full = Math.min(backoff.longest, backoff.first * 2 ** Math.max(0, failures - 1));
  return full * (1 - random() / 4);
}

const FREE_CONFLICTS = 5;

/** The delay after `conflicts` lost races in a row: none for the first five, then from 10 ms to 2 s. */
export function conflictDelay(conflicts: number, random: () => number = Math.random): number {
  const paid = conflicts - FREE_CONFLICTS;
  return paid > 0 ? backoffDelay({ first: 10, longest: 2000 }, paid, random) : 0;
}
