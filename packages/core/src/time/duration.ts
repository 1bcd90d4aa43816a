/** A length of time. Its parts add up: `{ minutes: 1, seconds: 30 }`. */
export interface Duration {
  readonly milliseconds?: number;
  readonly seconds?: number;
  readonly minutes?: number;
  readonly hours?: number;
  readonly days?: number;
}

const UNITS = new Map([
  ["milliseconds", 1],
  ["seconds", 1000],
  ["minutes", 60_000],
  ["hours", 3_600_000],
  ["days", 86_400_000],
]);

/** Converts a user's duration. `option` names it in the error for one that makes no sense. */
export function toMilliseconds(duration: Duration, option: string): number {
  const given: unknown = duration;
  const parts = typeof given === "object" && given !== null ? Object.entries(given) : [];
  const amounts = parts
    .filter(([, amount]) => amount !== undefined)
    .map(([unit, amount]) => (typeof amount === "number" ? amount * (UNITS.get(unit) ?? NaN) : NaN));
  if (amounts.length === 0 || !amounts.every((amount) => Number.isFinite(amount) && amount >= 0)) {
    throw new TypeError(
      `${option} must be a duration such as { seconds: 30 }: numbers of zero or more, in ${[...UNITS.keys()].join(", ")}.`,
    );
  }
  return amounts.reduce((sum, amount) => sum + amount, 0);
}
