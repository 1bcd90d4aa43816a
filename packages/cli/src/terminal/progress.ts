import { tell } from "./output.ts";

const INTERVAL = 1000;

/** Tells how far some work has come, at most once a second. */
export function progressOf(name: string): (tally: { done: number; total: number }) => void {
  let last = -Infinity;
  return ({ done, total }) => {
    if (performance.now() - last < INTERVAL) return;
    last = performance.now();
    tell([`${name}: ${done} of ${total}`]);
  };
}
