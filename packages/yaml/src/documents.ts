// Documents as plain JSON that can say where each field stands.
import type { Limits } from "./convert.ts";
import { readYaml } from "./read.ts";
import { childOf, type Span, toJson, type Tree } from "./tree.ts";

/** One document of a text. */
export interface YamlDocument {
  readonly value: unknown;
  /**
   * Where to point for a field: at a scalar, or with `atKey` at its key. A map, a list and a missing field
   * are shown by the nearest key, since they may be thousands of lines long.
   */
  locate(path: readonly (string | number)[], atKey?: boolean): Span;
}

interface Place {
  readonly value: Span;
  readonly key: Span | undefined;
}

/**
 * The documents of a text, without the empty ones.
 *
 * @throws InputError
 */
export function readDocuments(text: string, limits: Limits): YamlDocument[] {
  return readYaml<Place>(text, { limits, mark: (value, key) => ({ value, key }) }).map((tree) => ({
    value: toJson(tree),
    locate: (path, atKey = false) => locate(tree, path, atKey),
  }));
}

function locate(tree: Tree<Place>, path: readonly (string | number)[], atKey: boolean): Span {
  for (const step of path) {
    const child = childOf(tree, step);
    if (!child) return headOf(tree);
    tree = child;
  }
  return atKey || tree.type !== "scalar" || tree.value === null ? headOf(tree) : tree.mark.value;
}

function headOf(tree: Tree<Place>): Span {
  const [first] = tree.type === "map" ? tree.members.values() : [];
  return tree.mark.key ?? first?.mark.key ?? tree.mark.value;
}
