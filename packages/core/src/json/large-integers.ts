// Kubernetes stores integers of 64 bits, and a JavaScript number holds 53. `JSON.parse` rounds the others.
import { isJsonObject } from "./value.ts";

// Strings are matched so that the digits inside them are passed over.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
// The server keeps a number of 20 digits as a float, which JavaScript holds exactly.
const SMALLEST_FLOAT = 1e19;

/** Whether `value` is a number that several integers of 64 bits round to. */
export function isLargeInteger(value: unknown): value is number {
  if (typeof value !== "number") return false;
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < SMALLEST_FLOAT;
}

/** Whether there is a large integer anywhere in plain JSON. */
export function hasLargeInteger(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasLargeInteger);
  return isJsonObject(value) ? Object.values(value).some(hasLargeInteger) : isLargeInteger(value);
}

/** JSON text with the digits of each large integer replaced, from first to last. */
export function replaceLargeIntegers(json: string, replace: (digits: string) => string): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(TOKEN, (token) =>
    /^-?\d+$/.test(token) && isLargeInteger(Number(token)) ? replace(token) : token,
  );
}
