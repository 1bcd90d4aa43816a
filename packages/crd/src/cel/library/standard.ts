// CEL's own operators and conversions, and optionals.
import {
  box,
  compare,
  equals,
  fail,
  int,
  is,
  typeOf,
  uint,
  utf8,
  type Box,
  type Key,
  type Value,
} from "../value.ts";
import type { Overloads } from "./overloads.ts";

type Uint = Box<"uint">;
type Optional = Box<"optional">;

const ARITHMETIC: Record<string, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0n ? fail("division by zero") : a / b),
  "%": (a, b) => (b === 0n ? fail("modulus by zero") : a % b),
};

const unconvertible = (to: string) => fail(`type conversion error to '${to}'`);
const whole = (value: number) =>
  Number.isFinite(value) ? BigInt(Math.trunc(value)) : fail("integer overflow");
const sizeOf = (value: string | Uint8Array | Value[] | Map<Key, Value>) =>
  BigInt(value instanceof Map ? value.size : typeof value === "string" ? [...value].length : value.length);

/** A double as Go's `%g` prints it. */
export function printDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  const size = Math.abs(value);
  return size === 0 || (size >= 1e-4 && size < 1e6) ? `${value}` : twoDigitExponent(value.toExponential());
}

/** Go gives an exponent two digits at least. */
const twoDigitExponent = (text: string) => text.replace(/e([-+])(\d)$/, "e$10$2");

function parseDouble(text: string): number {
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const isDecimal = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text);
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : unconvertible("double");
}

function isZero(value: Value): boolean {
  if (value instanceof Map || value instanceof Uint8Array || Array.isArray(value))
    return sizeOf(value) === 0n;
  return is("uint", value) || is("duration", value) ? value.value === 0n : !value;
}

const unwrap = (list: Value[]) =>
  list.flatMap((item) =>
    !is("optional", item) ? fail("no such overload") : item.value === undefined ? [] : [item.value],
  );

const each = (keys: string[], overloads: (key: string) => Overloads): Overloads =>
  Object.fromEntries(keys.flatMap((key) => Object.entries(overloads(key))));

/** CEL's standard library, apart from times and text. */
export const STANDARD: Overloads = {
  "==(dyn,dyn)": equals,
  "!=(dyn,dyn)": (a: Value, b: Value) => !equals(a, b),
  "<(dyn,dyn)": (a: Value, b: Value) => compare(a, b) < 0,
  "<=(dyn,dyn)": (a: Value, b: Value) => compare(a, b) <= 0,
  ">(dyn,dyn)": (a: Value, b: Value) => compare(a, b) > 0,
  ">=(dyn,dyn)": (a: Value, b: Value) => compare(a, b) >= 0,
  "in(dyn,list)": (item: Value, list: Value[]) => list.some((other) => equals(item, other)),
  "in(uint,map)": (key: Uint, map: Map<Key, Value>) => map.has(key.value),
  "in(dyn,map)": (key: Key, map: Map<Key, Value>) => map.has(key),
  "!_(bool)": (value: boolean) => !value,
  "-_(int)": (value: bigint) => int(-value),
  "-_(double)": (value: number) => -value,
  ...Object.fromEntries(
    Object.entries(ARITHMETIC).flatMap(([operator, work]): [string, Overloads[string]][] => [
      [`${operator}(int,int)`, (a: bigint, b: bigint) => int(work(a, b))],
      [`${operator}(uint,uint)`, (a: Uint, b: Uint) => uint(work(a.value, b.value))],
    ]),
  ),
  "+(double,double)": (a: number, b: number) => a + b,
  "-(double,double)": (a: number, b: number) => a - b,
  "*(double,double)": (a: number, b: number) => a * b,
  "/(double,double)": (a: number, b: number) => a / b,
  "+(string,string)": (a: string, b: string) => a + b,
  "+(bytes,bytes)": (a: Uint8Array, b: Uint8Array) => Uint8Array.from([...a, ...b]),

  ...each(["string", "bytes", "list", "map"], (type) => ({
    [`size(${type})`]: sizeOf,
    [`.size(${type})`]: sizeOf,
  })),
  ...each(["int", "uint", "double", "bool", "string", "bytes", "timestamp", "duration", "dyn"], (type) => ({
    [`${type}(${type})`]: (value: Value) => value,
  })),
  "type(dyn)": (value: Value) => box("type", typeOf(value)),
  "int(uint)": ({ value }: Uint) => int(value),
  "int(double)": (value: number) => int(whole(value)),
  "int(string)": (text: string) => (/^[-+]?\d+$/.test(text) ? int(BigInt(text)) : unconvertible("int")),
  "uint(int)": uint,
  "uint(double)": (value: number) => uint(value < 0 ? -1n : whole(value)),
  "uint(string)": (text: string) => (/^\d+$/.test(text) ? uint(BigInt(text)) : unconvertible("uint")),
  "double(int)": (value: bigint) => Number(value),
  "double(uint)": ({ value }: Uint) => Number(value),
  "double(string)": parseDouble,
  "bool(string)": (text: string) =>
    /^(1|t|T|true|True|TRUE)$/.test(text) ||
    (/^(0|f|F|false|False|FALSE)$/.test(text) ? false : unconvertible("bool")),
  "bytes(string)": utf8,
  "string(int)": (value: bigint) => `${value}`,
  "string(uint)": ({ value }: Uint) => `${value}`,
  "string(bool)": (value: boolean) => `${value}`,
  "string(double)": printDouble,
  "string(bytes)"(bytes: Uint8Array) {
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    return compare(utf8(text), bytes) === 0 ? text : fail("invalid UTF-8 in bytes, cannot convert to string");
  },

  "optional.none()": () => box("optional", undefined),
  "optional.of(dyn)": (value: Value) => box("optional", value),
  "optional.ofNonZeroValue(dyn)": (value: Value) => box("optional", isZero(value) ? undefined : value),
  "optional.unwrap(list)": unwrap,
  ".unwrapOpt(list)": unwrap,
  ".hasValue(optional)": ({ value }: Optional) => value !== undefined,
  ".value(optional)": ({ value }: Optional) =>
    value === undefined ? fail("optional.none() dereference") : value,
};
