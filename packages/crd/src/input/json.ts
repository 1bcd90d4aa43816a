/** Whether a JSON value is a map. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The type of a JSON value in words, such as "a list". */
export function describe(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" ? "a map" : `a ${typeof value}`;
}

/** A text that is the same for equal JSON values, whatever the order of their members. */
export function canonical(value: unknown): string {
  return jsonText(value, true);
}

/** Like `JSON.stringify`, but a bigint is written as its digits. With `sorted`, equal values give the same text. */
export function jsonText(value: unknown, sorted = false): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => jsonText(item, sorted)).join()}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const names = Object.keys(value).filter((name) => value[name] !== undefined);
  if (sorted) names.sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${jsonText(value[name], sorted)}`).join()}}`;
}
