// The trees of `metadata.managedFields` as sets of fields. A node that has others below it is itself in the set
// only if it has the entry ".". No tree is changed in place, since the cache's objects share them.
import type { JsonObject } from "../json/value.ts";
import { isLeaf } from "./managed-fields.ts";

/** The way to a node, in the tree's own steps: `["f:spec", "f:ports", 'k:{"port":80,"protocol":"TCP"}']`. */
export type FieldPath = readonly string[];

const SELF = ".";

/** The node at the end of a path, if the set has that field or a part of it. */
export function nodeOf(tree: JsonObject | undefined, path: FieldPath): JsonObject | undefined {
  return path.reduce<JsonObject | undefined>((node, step) => node?.[step] as JsonObject | undefined, tree);
}

/** The set of one field. */
export function only(path: FieldPath): JsonObject {
  return path.reduceRight<JsonObject>((node, step) => ({ [step]: node }), {});
}

/** The fields of all the sets. */
export function union(trees: readonly (JsonObject | undefined)[]): JsonObject | undefined {
  const present = trees.filter((tree) => tree !== undefined);
  if (present.length < 2 || present.every(isLeaf)) return present[0];
  const merged: JsonObject = present.some(isLeaf) ? { [SELF]: {} } : {};
  for (const step of new Set(present.flatMap((tree) => Object.keys(tree))))
    merged[step] = union(present.map((tree) => nodeOf(tree, [step])));
  return merged;
}

/** `tree` without the fields of `taken`, and without the maps, lists and items that those are in. */
export function subtract(tree: JsonObject, taken: JsonObject): JsonObject | undefined {
  const rest: JsonObject = {};
  for (const [step, node] of Object.entries(tree)) {
    const below = nodeOf(taken, [step]);
    const left = step === SELF ? undefined : below ? subtract(node as JsonObject, below) : node;
    if (left) rest[step] = left;
  }
  return isLeaf(rest) ? undefined : rest;
}

/** `tree` without one field and all that is in it. */
export function cut(tree: JsonObject | undefined, [step, ...rest]: FieldPath): JsonObject | undefined {
  if (!tree || step === undefined) return undefined;
  if (!tree[step]) return tree;
  const { [step]: node, ...others } = tree;
  const left = cut(node as JsonObject, rest);
  if (left) return { ...tree, [step]: left };
  return isLeaf(others) ? undefined : others;
}
