// Objects are plain JSON as on the wire. These few operations run on every event, so they assume
// exactly that and are several times faster than their general counterparts in Node.

/** A JSON object whose members have not been looked at. */
export type JsonObject = Record<string, unknown>;

/** Whether `value` is an object with members, and so neither `null` nor an array. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a member without falling through to `Object.prototype`: a map's key may be `constructor`. */
export function member(object: JsonObject, key: string): unknown {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Sets a member, also one named `__proto__`. */
export function setMember(object: JsonObject, key: string, value: unknown): void {
  if (key === "__proto__") {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

/** A deep copy of a value that is already plain JSON. */
export function clone<T>(value: T): T {
  if (Array.isArray(value)) return value.map(clone) as T;
  if (!isJsonObject(value)) return value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) setMember(copy, key, clone(value[key]));
  return copy as T;
}

/** A copy of a user's value as the server would receive it: no `undefined`, dates as strings, valid Unicode. */
export function toWire<T extends object>(value: T): T {
  const copy = plainCopy(value, 0);
  return (copy === EXOTIC ? JSON.parse(wellFormedJson(JSON.stringify(value))) : copy) as T;
}

/**
 * What `JSON.stringify` gave, with U+FFFD for each half of a surrogate pair, such as `slice` leaves of an emoji.
 * The server stores that in its place, except in an apply, which it refuses.
 */
export function wellFormedJson(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape === "\\\\" ? escape : "\ufffd"));
}

// Going through text costs several times as much, so that is left for what has rules of its own, and for cycles.
const EXOTIC = Symbol("exotic");
const DEEPEST_PLAIN = 64;

function plainCopy(value: unknown, depth: number): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "boolean" || value === null) return value;
  // Adding 0 makes -0 into 0.
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
  if (typeof value !== "object" || depth > DEEPEST_PLAIN || "toJSON" in value) return EXOTIC;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (const given of value) {
      const item = plainCopy(given, depth + 1);
      if (item === EXOTIC) return EXOTIC;
      items.push(item);
    }
    return items;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return EXOTIC;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const given = (value as JsonObject)[key];
    if (given === undefined) continue;
    const field = plainCopy(given, depth + 1);
    if (field === EXOTIC) return EXOTIC;
    setMember(copy, key.toWellFormed(), field);
  }
  return copy;
}

/** Deep equality of plain JSON. The order of an object's members does not count. */
export function equal(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (Array.isArray(left)) {
    return (
      Array.isArray(right) &&
      left.length === right.length &&
      left.every((item, index) => equal(item, right[index]))
    );
  }
  if (!isJsonObject(left) || !isJsonObject(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length && keys.every((key) => equal(left[key], member(right, key)))
  );
}

/** JSON text that does not depend on the order of an object's members. Stored hashes are made from it. */
export function canonicalJson(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  let members = "";
  for (const key of Object.keys(value).sort())
    members += `${members && ","}${quoted(key)}:${canonicalJson(value[key])}`;
  return `{${members}}`;
}

// Anything but printable ASCII, a quote or a backslash.
const MAY_NEED_ESCAPE = /[^ !#-[\]-~]/;

function quoted(text: string): string {
  return MAY_NEED_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

const NOTHING = {};

/**
 * The same as `{ ...base, ...more }`, for code that runs for every object or request. In Node 20 a literal that begins
 * with a spread and then gains a key makes a new hidden class each time, which only a full collection frees. One that
 * begins with anything else, or only replaces keys, does not.
 */
export function extended<TBase extends object | undefined, const TMore extends object | undefined>(
  base: TBase,
  more: TMore,
): NonNullable<TBase> & TMore {
  return { ...NOTHING, ...base, ...more } as NonNullable<TBase> & TMore;
}

/** The way to a field: member names and list indexes. */
export type Path = readonly (string | number)[];

/** The way to some fields. `null` stands for every item of a list, or every value of a map. */
export type FieldPattern = readonly (string | null)[];

const STEP = /(?:^|\.)([^.[\]]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|\[([^=[\]"]+)=([^\]]*)\]/gy;

/**
 * The way to a field of `value`, or `undefined` if it has none. The text is as `formatPath` gives it, and a
 * list's item can also be picked by a member: `spec.containers[name=web].image`.
 */
export function resolvePath(value: unknown, text: string): Path | undefined {
  const steps = [...text.matchAll(STEP)];
  if (text === "" || steps.reduce((length, [step]) => length + step.length, 0) !== text.length) {
    throw new TypeError(
      `${JSON.stringify(text)} is not a field's path. Write it as in spec.replicas, ` +
        `spec.containers[name=web].image or metadata.labels["example.com/tier"].`,
    );
  }
  const path: (string | number)[] = [];
  let current = value;
  for (const [, name, index, quoted, key = "", wanted] of steps) {
    const isPicked = (item: unknown): boolean => isJsonObject(item) && String(member(item, key)) === wanted;
    const picked = wanted !== undefined && Array.isArray(current) ? current.findIndex(isPicked) : -1;
    const step = name ?? (quoted ? (JSON.parse(quoted) as string) : index ? Number(index) : picked);
    current = valueAt(current, [step]);
    if (current === undefined) return undefined;
    path.push(step);
  }
  return path;
}

/** The steps of a path as a JSON patch spells it. List indexes stay text. */
export function parsePointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The field at the end of a path, if there is one. */
export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>((current, step) => {
    if (typeof step === "number") return Array.isArray(current) ? current[step] : undefined;
    return isJsonObject(current) ? member(current, step) : undefined;
  }, value);
}

/** Sets the field at a path in place, making the objects on the way. `undefined` removes it. */
export function setAt(value: unknown, path: Path, field: unknown): void {
  const [step, ...rest] = path;
  if (Array.isArray(value) && typeof step === "number") {
    if (rest.length > 0) setAt(value[step], rest, field);
    else value.splice(step, 1, ...(field === undefined ? [] : [field]));
  } else if (isJsonObject(value) && typeof step === "string") {
    if (rest.length === 0)
      return field === undefined ? void delete value[step] : setMember(value, step, field);
    if (field !== undefined && !member(value, step)) setMember(value, step, {});
    setAt(member(value, step), rest, field);
  }
}
