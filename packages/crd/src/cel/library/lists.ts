// Lists, and lists as sets.
import {
  box,
  compare,
  equals,
  fail,
  fingerprint,
  int,
  is,
  traits,
  uint,
  Undecided,
  type Value,
} from "../value.ts";
import type { Overloads } from "./overloads.ts";

const MAX_RANGE = 1_000_000;

/** Adding to a set is a union, and adding to a keyed list replaces the items that have the same key. */
function concatenate(left: Value[], right: Value[]): Value[] {
  const known = traits.get(left);
  if (!known?.isUnordered) return left.concat(right);
  const keyOf = (item: Value) =>
    fingerprint(known.keys && item instanceof Map ? known.keys.map((key) => item.get(key) ?? null) : item);
  const merged = [...new Map(left.concat(right).map((item) => [keyOf(item), item])).values()];
  traits.set(merged, known);
  return merged;
}

function add(a: Value, b: Value): Value {
  if (typeof a === "bigint" && typeof b === "bigint") return int(a + b);
  if (typeof a === "number" && typeof b === "number") return a + b;
  if (is("uint", a) && is("uint", b)) return uint(a.value + b.value);
  return is("duration", a) && is("duration", b)
    ? box("duration", int(a.value + b.value))
    : fail("no such overload");
}

const extreme = (name: string, sign: number) => (list: Value[]) =>
  list.length === 0
    ? fail(`${name} called on empty list`)
    : list.reduce((best, item) => (compare(item, best) * sign > 0 ? item : best));

const flatten = (list: Value[], depth = 1n): Value[] =>
  depth < 0
    ? fail("level must be non-negative")
    : list.flatMap((item) => (Array.isArray(item) && depth > 0 ? flatten(item, depth - 1n) : [item]));

function membersOf(list: Value[]): (item: Value) => boolean {
  const members = new Set(list.map(fingerprint));
  return (item) => members.has(fingerprint(item));
}

/** Kubernetes' `lists` and `sets` libraries. */
export const LISTS: Overloads = {
  "+(list,list)": concatenate,
  ".isSorted(list)": (list: Value[]) =>
    list.every((item, at) => at === 0 || compare(list[at - 1] ?? null, item) <= 0),
  ".sum(list)": (list: Value[]) => (list.length > 0 ? list.reduce(add) : (traits.get(list)?.zero ?? 0n)),
  ".min(list)": extreme("min", -1),
  ".max(list)": extreme("max", 1),
  ".indexOf(list,dyn)": (list: Value[], wanted: Value) =>
    BigInt(list.findIndex((item) => equals(item, wanted))),
  ".lastIndexOf(list,dyn)": (list: Value[], wanted: Value) =>
    BigInt(list.findLastIndex((item) => equals(item, wanted))),
  ".first(list)": (list: Value[]) => box("optional", list[0]),
  ".last(list)": (list: Value[]) => box("optional", list.at(-1)),
  ".slice(list,int,int)": (list: Value[], start: bigint, end: bigint) =>
    start < 0 || start > end || end > list.length
      ? fail(`cannot slice(${start}, ${end})`)
      : list.slice(Number(start), Number(end)),
  ".flatten(list)": flatten,
  ".flatten(list,int)": flatten,
  ".distinct(list)": (list: Value[]) => [...new Map(list.map((item) => [fingerprint(item), item])).values()],
  ".reverse(list)": (list: Value[]) => list.toReversed(),
  ".sort(list)": (list: Value[]) => list.toSorted(compare),
  "lists.range(int)"(length: bigint) {
    if (length > MAX_RANGE) throw new Undecided(`it makes a list of over ${MAX_RANGE} items`);
    return Array.from({ length: Number(length) }, (_, at) => BigInt(at));
  },
  "sets.contains(list,list)": (list: Value[], part: Value[]) => part.every(membersOf(list)),
  "sets.intersects(list,list)": (a: Value[], b: Value[]) => b.some(membersOf(a)),
  "sets.equivalent(list,list)": (a: Value[], b: Value[]) => b.every(membersOf(a)) && a.every(membersOf(b)),
};
