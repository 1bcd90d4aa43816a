// Finds a list's item in a tree of managedFields, which names it by its keys (`k:{…}`) or by its value (`v:…`).
// Callers ask for each item in turn, so a long list's names are indexed. No tree gains or loses a name once it is read.
import { canonicalJson, equal, isJsonObject, type JsonObject } from "../json/value.ts";

/** Stands for the one key of an item that is named by its value. */
const WHOLE = Symbol("whole");
type Key = string | typeof WHOLE;

interface Index {
  readonly names: readonly string[];
  /** For each key that all the names have, the names by that key's value. */
  readonly byKey: ReadonlyMap<Key, ReadonlyMap<string, readonly string[]>>;
}

// Each child has a short list of its own, its ownerReferences, which is not worth the memory of an index.
const MOST_UNINDEXED = 8;
const indexes = new WeakMap<JsonObject, Index>();

/** The name of the node for a list's item. A key that the item leaves out is one that the server defaults. */
export function itemName(node: JsonObject, item: unknown): string | undefined {
  return candidatesFor(node, item).find((name) => isNameOf(name, item));
}

function isNameOf(name: string, item: unknown): boolean {
  if (name.startsWith("v:")) return equal(JSON.parse(name.slice(2)), item);
  if (!name.startsWith("k:") || !isJsonObject(item)) return false;
  const keys = Object.entries(JSON.parse(name.slice(2)) as JsonObject);
  return keys.every(([key, value]) => !Object.hasOwn(item, key) || equal(item[key], value));
}

// The names that may fit, in the tree's order.
function candidatesFor(node: JsonObject, item: unknown): readonly string[] {
  let index = indexes.get(node);
  if (!index) {
    const names = Object.keys(node);
    if (names.length <= MOST_UNINDEXED) return names;
    indexes.set(node, (index = indexOf(names)));
  }
  let fewest = index.names;
  for (const [key, byValue] of index.byKey) {
    if (key !== WHOLE && !(isJsonObject(item) && Object.hasOwn(item, key))) continue;
    const alike = byValue.get(canonicalJson(key === WHOLE ? item : (item as JsonObject)[key])) ?? [];
    if (alike.length < fewest.length) fewest = alike;
  }
  return fewest;
}

function indexOf(all: readonly string[]): Index {
  const names = all.filter((name) => name.startsWith("k:") || name.startsWith("v:"));
  const keyed = names.map((name) => ({ name, keys: keysIn(name) }));
  const byKey = new Map<Key, Map<string, string[]>>();
  for (const key of keyed[0]?.keys.keys() ?? []) {
    if (!keyed.every(({ keys }) => keys.has(key))) continue;
    const byValue = new Map<string, string[]>();
    for (const { name, keys } of keyed) {
      const value = canonicalJson(keys.get(key));
      if (!byValue.get(value)?.push(name)) byValue.set(value, [name]);
    }
    byKey.set(key, byValue);
  }
  return { names, byKey };
}

function keysIn(name: string): Map<Key, unknown> {
  const parsed: unknown = JSON.parse(name.slice(2));
  return new Map<Key, unknown>(
    name.startsWith("v:") ? [[WHOLE, parsed]] : Object.entries(parsed as JsonObject),
  );
}
