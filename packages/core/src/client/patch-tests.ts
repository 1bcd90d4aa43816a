// The server evaluates a JSON patch's `test` by comparing JSON text: ours, and what Go writes for the stored value.
// `wire.ts` spells text as Go does. For some values that is not enough.
import type { Edit } from "../json/diff.ts";
import { isJsonObject } from "../json/value.ts";

// Go writes a backspace and a form feed in one way before 1.22, and in another since. It writes U+FFFD as it is,
// but as an escape where it stands for bytes that are not UTF-8, and we read both alike.
const SPELLED_TWO_WAYS = /[\b\f\ufffd]/;

/** The edits, with one test of the object's version in place of the tests that might fail on an equal value. */
export function withReliableTests(edits: Edit[], resourceVersion: string): Edit[] {
  const reliable = edits.filter((edit) => edit.op !== "test" || isTestable(edit.value));
  if (reliable.length === edits.length) return edits;
  return [{ op: "test", path: ["metadata", "resourceVersion"], value: resourceVersion }, ...reliable];
}

function isTestable(value: unknown): boolean {
  if (typeof value === "string") return !SPELLED_TWO_WAYS.test(value);
  // Any other number may have been rounded, or be written with other digits.
  if (typeof value === "number") return Number.isSafeInteger(value) && !Object.is(value, -0);
  // The server drops the request when it has to compare a null in a list.
  if (Array.isArray(value)) return value.every((item) => item !== null && isTestable(item));
  return !isJsonObject(value) || Object.values(value).every(isTestable);
}
