// A conversion answers with whole objects, so an integer above 2^53 would come back rounded. Each such literal
// is given a number of its own on the way in, and gets its digits back on the way out, wherever it was moved to.
import { replaceLargeIntegers } from "../json/large-integers.ts";

/** Rewrites JSON text before it is parsed, and after it is written. */
export interface IntegerGuard {
  readonly protect: (json: string) => string;
  readonly restore: (json: string) => string;
}

/** A guard for one request. */
export function protectIntegers(): IntegerGuard {
  const standIns = new Map<string, string>();
  const literals = new Map<string, string>();
  // Many literals may round to one number, and each search for a free one goes on where the last ended.
  const lastTaken = new Map<number, number>();

  function standInFor(token: string): string {
    const known = standIns.get(token);
    if (known) return known;
    let number = lastTaken.get(Number(token)) ?? Number(token);
    while (literals.has(String(number))) number *= 1 + Number.EPSILON;
    lastTaken.set(Number(token), number);
    standIns.set(token, String(number));
    literals.set(String(number), token);
    return String(number);
  }

  return {
    protect: (json) => replaceLargeIntegers(json, standInFor),
    restore: (json) =>
      literals.size > 0 ? replaceLargeIntegers(json, (token) => literals.get(token) ?? token) : json,
  };
}
