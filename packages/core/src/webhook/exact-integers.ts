// A conversion answers with whole objects, so an integer above 2^53 would come back rounded. Each such literal
// is given a number of its own on the way in, and gets its digits back on the way out, wherever it was moved to.

// Strings are matched so that the digits inside them are passed over.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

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
    if (!/^-?\d{16,19}$/.test(token) || Number.isSafeInteger(Number(token))) return token;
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
    protect: (json) => (/\d{16}/.test(json) ? json.replace(TOKEN, standInFor) : json),
    restore: (json) =>
      literals.size > 0 ? json.replace(TOKEN, (token) => literals.get(token) ?? token) : json,
  };
}
