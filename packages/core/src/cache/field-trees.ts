// Most of a small object's memory is its managedFields, and objects of one make have the same trees there.
// The cache never changes an object and hands out only copies, so its objects can share them.
import type { JsonObject } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";

const MOST_NAMES = 1000;
const MOST_VARIANTS = 8;
const LEAF: JsonObject = {};

/** Remembers, for one kind, the last few branches that were seen under each name. */
export class FieldTrees {
  readonly #variants = new Map<string, JsonObject[]>();

  /** Has an object share each branch of its managedFields that another already has, in place. */
  share(object: KubeObject): KubeObject {
    for (const entry of object.metadata.managedFields ?? []) {
      if (entry.fieldsV1) entry.fieldsV1 = this.#shared(entry.manager ?? "", entry.fieldsV1 as JsonObject);
    }
    return object;
  }

  // Its own branches are shared first, so that comparing it need not go deeper than them.
  #shared(name: string, tree: JsonObject): JsonObject {
    const keys = Object.keys(tree);
    if (keys.length === 0) return LEAF;
    for (const key of keys) tree[key] = this.#shared(key, tree[key] as JsonObject);

    const variants = this.#variants.get(name) ?? [];
    const known = variants.find(
      (variant) =>
        keys.every((key) => variant[key] === tree[key]) && Object.keys(variant).length === keys.length,
    );
    if (known) return known;
    if (variants.length === 0) {
      if (this.#variants.size >= MOST_NAMES) this.#variants.clear();
      this.#variants.set(name, variants);
    }
    if (variants.unshift(tree) > MOST_VARIANTS) variants.pop();
    return tree;
  }
}
