// An update sends a whole object back, with the integers above 2^53 that were rounded when it was read. Their
// digits are taken from the stored object. So reads cost nothing, and the caller may copy the object in any way.
import { formatPath } from "@trimtab/protocol/record";
import { isLargeInteger, replaceLargeIntegers } from "../json/large-integers.ts";
import { equal, isJsonObject, type Path, valueAt } from "../json/value.ts";
import { ApiError, isAbsence, isForbidden } from "./errors.ts";
import type { ApiRequest } from "./request.ts";

const VERSION = ["metadata", "resourceVersion"];

/**
 * The text of an update's body with the stored digits of each large integer. One that no stored integer rounds
 * to is the caller's own, and stays. `read` gives the text of the stored object.
 */
export async function withStoredIntegers(
  update: ApiRequest,
  text: string,
  read: (request: ApiRequest) => Promise<string>,
): Promise<string> {
  const body: unknown = JSON.parse(text);
  const storedText = await readStored(update, read);
  if (storedText === undefined) return text;
  const stored: unknown = JSON.parse(storedText);
  const version = valueAt(body, VERSION);
  // The server will answer with a conflict, which is the error that callers know what to do with.
  if (version && version !== valueAt(stored, VERSION)) return text;

  const exact: unknown = JSON.parse(replaceLargeIntegers(storedText, (digits) => `"${digits}"`));
  const candidates = new Map<number, Set<unknown>>();
  for (const [path, rounded] of largeIntegersIn(stored)) {
    candidates.set(rounded, (candidates.get(rounded) ?? new Set()).add(valueAt(exact, path)));
  }
  const isInPlace = placeCheck(body, stored);
  const restored = [...largeIntegersIn(body)].map(([path, rounded]) => {
    const found = candidates.get(rounded) ?? new Set([rounded]);
    if (found.size === 1) return String([...found][0]);
    if (isInPlace(path)) return String(valueAt(exact, path));
    throw refusal(
      update,
      `${formatPath(path)} is above 2^53, and could be any of ${found.size} stored integers that JavaScript ` +
        `cannot tell apart. Use patch, and name only what changes.`,
    );
  });
  let next = 0;
  return replaceLargeIntegers(JSON.stringify(body), (digits) => restored[next++] ?? digits);
}

async function readStored(
  update: ApiRequest,
  read: (request: ApiRequest) => Promise<string>,
): Promise<string | undefined> {
  try {
    return await read({ ...update, verb: "get", query: undefined, body: undefined });
  } catch (error) {
    if (isAbsence(error)) return undefined;
    if (!isForbidden(error)) throw error;
    throw refusal(
      update,
      `it has an integer above 2^53, which JavaScript may have rounded, and the stored digits cannot be read. ` +
        `Use patch, or allow the read. ${error.message}`,
    );
  }
}

/** In the order in which `JSON.stringify` writes them. */
function* largeIntegersIn(value: unknown, path: Path = []): Generator<[Path, number]> {
  if (isLargeInteger(value)) yield [path, value];
  const members = Array.isArray(value) ? value.entries() : isJsonObject(value) ? Object.entries(value) : [];
  for (const [step, member] of members) yield* largeIntegersIn(member, [...path, step]);
}

/** Tells whether a value is where it was. In a list that has changed, a position may be another item's. */
function placeCheck(body: unknown, stored: unknown): (path: Path) => boolean {
  const unchanged = new Set<unknown>();
  return (path) => {
    const firstIndex = path.findIndex((step) => typeof step === "number");
    const outer = firstIndex < 0 ? path : path.slice(0, firstIndex);
    const value = valueAt(body, outer);
    if (firstIndex >= 0 && unchanged.has(value)) return true;
    if (!equal(value, valueAt(stored, outer))) return false;
    unchanged.add(value);
    return true;
  };
}

function refusal(update: ApiRequest, problem: string): ApiError {
  return new ApiError(update, problem, { reason: "InexactInteger", transient: false });
}
