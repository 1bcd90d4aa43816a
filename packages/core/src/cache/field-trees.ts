// Most of a small object's memory is its managedFields, and objects of one make have the same trees there.
// The cache never changes an object and hands out only copies, so its objects can share them.
import type { JsonObject } from "../json/value.ts";
import type { KubeObject } from "../resource/object.ts";

const MOST_TREES = 1000;
const LONGEST_TREE = 8192;

const trees = new Map<string, unknown>();

/** Has an object share each part of its managedFields that another already has, in place. */
export function shareFieldTrees(object: KubeObject): KubeObject {
  for (const entry of object.metadata.managedFields ?? []) {
    if (entry.fieldsV1) entry.fieldsV1 = share(entry.fieldsV1 as JsonObject);
  }
  return object;
}

function share(tree: JsonObject): JsonObject {
  const text = JSON.stringify(tree);
  // An owner's uid makes a tree unlike any other, though not its branches.
  if (text.includes('k:{\\"uid\\"') || text.length > LONGEST_TREE) {
    for (const name of Object.keys(tree)) tree[name] = share(tree[name] as JsonObject);
    return tree;
  }
  const known = trees.get(text);
  if (known) return known as JsonObject;
  if (trees.size >= MOST_TREES) trees.clear();
  trees.set(text, tree);
  return tree;
}
