const SECOND = 1_000_000_000n;
const UNITS = new Map([
  ["ns", 1n],
  ["us", 1000n],
  ["µs", 1000n],
  ["μs", 1000n],
  ["ms", 1_000_000n],
  ["s", SECOND],
  ["m", 60n * SECOND],
  ["h", 3600n * SECOND],
]);

const LOOSE_UNITS: [RegExp, bigint][] = [
  [/^(ns$|nano)/, 1n],
  [/^(us$|µs$|micro)/, 1000n],
  [/^(ms$|milli)/, 1_000_000n],
  [/^(s$|sec)/, SECOND],
  [/^(m$|min)/, 60n * SECOND],
  [/^(h$|hr$|hour)/, 3600n * SECOND],
  [/^(d$|day)/, 86_400n * SECOND],
  [/^(w$|wk$|week)/, 604_800n * SECOND],
];

/** The nanoseconds in a duration such as `1h30m`, as Go reads it. */
export function parseDuration(text: string): bigint | undefined {
  let rest = text.replace(/^[-+]/, "");
  if (rest === "0") return 0n;
  let total = 0n;
  do {
    const [part = "", whole = "", fraction = "", name = ""] = /^(\d*)(?:\.(\d*))?([^\d.]*)/.exec(rest) ?? [];
    const unit = UNITS.get(name);
    if (unit === undefined || whole + fraction === "") return undefined;
    total += (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
    rest = rest.slice(part.length);
  } while (rest);
  if (text.startsWith("-")) total = -total;
  return BigInt.asIntN(64, total) === total ? total : undefined;
}

/** The same for the schema format `duration`, which also takes any text with the likes of `3 days` in it. */
export function parseLooseDuration(text: string): bigint | undefined {
  let total = parseDuration(text);
  if (total !== undefined) return total;
  for (const [, count = "", name = ""] of text.matchAll(/(?<!\d)(\d+)\s*([A-Za-zµ]+)/g)) {
    if (Number(count) >= 2 ** 63) return undefined;
    const unit = LOOSE_UNITS.find(([names]) => names.test(name.toLowerCase()))?.[1];
    if (unit) total = (total ?? 0n) + BigInt(count) * unit;
  }
  return total;
}

/** The nanoseconds since 1970 of an RFC 3339 time. */
export function parseTime(text: string): bigint | undefined {
  const match = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:[.,](\d+))?(?:Z|([-+])(\d\d):(\d\d))$/.exec(text);
  if (!match) return undefined;
  const [, local = "", fraction = "", sign, hours = "0", minutes = "0"] = match;
  const date = new Date(`${local}Z`);
  // JavaScript rolls 30 February over into March.
  if (Number.isNaN(date.getTime()) || !date.toISOString().startsWith(local)) return undefined;
  if (Number(hours) > 24 || Number(minutes) > 60) return undefined;
  const offset = (sign === "-" ? -60n : 60n) * (BigInt(hours) * 60n + BigInt(minutes));
  return (BigInt(date.getTime() / 1000) - offset) * SECOND + BigInt(fraction.padEnd(9, "0").slice(0, 9));
}
