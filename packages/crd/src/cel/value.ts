// CEL's values. An int is a bigint and a double is a number. What JavaScript has no type for is a tagged box.
import { parseTime, type Address, type Prefix, type Url } from "../grammar/index.ts";

/** A semantic version, without its build, which no comparison looks at. */
export interface Semver {
  readonly numbers: readonly bigint[];
  readonly prerelease: readonly string[];
}

/** A quantity. `isInteger` goes by how it was written: `1000m` is not one. */
export interface Quantity {
  readonly nanos: bigint;
  readonly isInteger: boolean;
}

/** What each kind of box holds. Times and durations are nanoseconds. */
export interface Contents {
  uint: bigint;
  timestamp: bigint;
  duration: bigint;
  optional: Value | undefined;
  type: string;
  url: Url;
  ip: Address;
  cidr: Prefix;
  quantity: Quantity;
  semver: Semver;
  format: string;
}

/** A value of one of the types that JavaScript lacks. */
export interface Box<T extends keyof Contents> {
  readonly type: T;
  readonly value: Contents[T];
  /** The offset that a timestamp was written with, such as `+02:00`. Only `string()` shows it. */
  readonly zone?: string;
}

/** A map's key. */
export type Key = string | bigint | boolean;
/** Any value. */
export type Value = null | Key | number | Uint8Array | Value[] | Map<Key, Value> | AnyBox;
type AnyBox = { [T in keyof Contents]: Box<T> }[keyof Contents];

/** The rule fails on the API server too. */
export class RuleError extends Error {}
/** The API server may have an answer, but we have none. */
export class Undecided extends Error {}

/** Throws a `RuleError`. */
export function fail(message: string): never {
  throw new RuleError(message);
}

/** Puts a value in a box. */
export const box = <T extends keyof Contents>(type: T, value: Contents[T]): Box<T> => ({ type, value });

/** The timestamp that an RFC 3339 text stands for. */
export function timestampOf(text: string): Box<"timestamp"> | undefined {
  const value = parseTime(text);
  if (value === undefined) return undefined;
  return { type: "timestamp", value, zone: /(Z|00:00)$/.test(text) ? undefined : text.slice(-6) };
}

const isBox = (value: Value): value is AnyBox =>
  typeof value === "object" && value !== null && "type" in value;

/** Whether the value is a box of that type. */
export const is = <T extends keyof Contents>(type: T, value: Value): value is AnyBox & Box<T> =>
  isBox(value) && value.type === type;

/** The name of a value's type, as signatures spell it. */
export function typeOf(value: Value): string {
  if (typeof value === "string") return "string";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number") return "double";
  if (typeof value === "boolean") return "bool";
  if (value === null) return "null_type";
  if (Array.isArray(value)) return "list";
  if (value instanceof Map) return "map";
  return value instanceof Uint8Array ? "bytes" : value.type;
}

/** An int, unless it overflows. */
export const int = (value: bigint) => (BigInt.asIntN(64, value) === value ? value : fail("integer overflow"));
/** A uint, unless it overflows. */
export const uint = (value: bigint) =>
  BigInt.asUintN(64, value) === value ? box("uint", value) : fail("unsigned integer overflow");

/** What the schema says of a list. */
export interface ListTraits {
  /** Whether it is a set or a keyed list, whose order does not count. */
  readonly isUnordered: boolean;
  readonly keys: readonly string[] | undefined;
  /** Its sum when it is empty. */
  readonly zero: Value;
}

/** The traits of the lists that come from an object. */
export const traits = new WeakMap<Value[], ListTraits>();

/** The maps that stand for objects with named fields, which a rule spells with escapes. */
export const structs = new WeakSet<Map<Key, Value>>();

/** A text that is the same for equal values. */
export function fingerprint(value: Value): string {
  if (Array.isArray(value)) {
    const items = value.map(fingerprint);
    return `[${(traits.get(value)?.isUnordered ? items.sort() : items).join()}]`;
  }
  if (value instanceof Map) return `{${[...value].map(fingerprint).sort().join()}}`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number" && Number.isInteger(value)) return `${BigInt(value)}`;
  if (value instanceof Uint8Array) return `b(${value.join()})`;
  if (!isBox(value)) return `${value}`;
  if (value.type === "uint") return `${value.value}`;
  if (value.type === "optional") return `?${value.value === undefined ? "" : fingerprint(value.value)}`;
  const content = value.type === "quantity" ? value.value.nanos : value.value;
  return (
    value.type + JSON.stringify(content, (_, part: unknown) => (typeof part === "bigint" ? `${part}` : part))
  );
}

/** CEL's `==`. The left list decides whether order counts. */
export function equals(left: Value, right: Value): boolean {
  if (typeof left !== "object" && typeof left === typeof right) return left === right;
  if (Array.isArray(left) && Array.isArray(right)) {
    if (left.length !== right.length) return false;
    if (!traits.get(left)?.isUnordered) return left.every((item, at) => equals(item, right[at] ?? null));
    const items = new Set(left.map(fingerprint));
    return right.every((item) => items.has(fingerprint(item)));
  }
  return fingerprint(left) === fingerprint(right);
}

/** -1, 0 or 1. */
export const order = <T extends bigint | number | string>(left: T, right: T) =>
  left < right ? -1 : left > right ? 1 : 0;

/** The order of two values, as `<` sees it. */
export function compare(left: Value, right: Value): number {
  const a = is("uint", left) ? left.value : left;
  const b = is("uint", right) ? right.value : right;
  if ((typeof a === "bigint" || typeof a === "number") && (typeof b === "bigint" || typeof b === "number")) {
    return Number.isNaN(a) || Number.isNaN(b) ? fail("NaN values cannot be ordered") : order(a, b);
  }
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  // Go orders text by its UTF-8, and JavaScript by its UTF-16.
  if (typeof a === "string" && typeof b === "string") {
    return /[\ud800-\udfff]/.test(a + b) ? compare(utf8(a), utf8(b)) : order(a, b);
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    const at = a.findIndex((byte, index) => byte !== b[index]);
    return at < 0 ? order(a.length, b.length) : order(a[at] ?? 0, b[at] ?? -1);
  }
  if (is("timestamp", a) && is("timestamp", b)) return order(a.value, b.value);
  if (is("duration", a) && is("duration", b)) return order(a.value, b.value);
  return fail(`no such overload: ${typeOf(left)} and ${typeOf(right)} cannot be ordered`);
}

/** A text's bytes. */
export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);
