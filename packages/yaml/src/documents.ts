// Documents as plain JSON that can say where each field stands.
import type { Limits } from "./convert.ts";
import { readSource } from "./read.ts";
import { Source } from "./source.ts";
import { childOf, InputError, type Span, toJson, type Tree } from "./tree.ts";

/** One document of a text. */
export interface YamlDocument {
  readonly value: unknown;
  /**
   * Where to point for a field: at a scalar, or with `atKey` at its key. A map, a list and a missing field
   * are shown by the nearest key, since they may be thousands of lines long.
   */
  locate(path: readonly (string | number)[], atKey?: boolean): Span;
  /** The integer above 2^53 that is written at a field, and that `value` has rounded. */
  integerAt(path: readonly (string | number)[]): bigint | undefined;
}

/** Where a value stands, and its key if it has one. */
interface Place {
  readonly value: Span;
  readonly key: Span | undefined;
}

// Even an empty document costs the parser as much as many values do.
const MAX_DOCUMENTS = 50_000;

/**
 * The documents of a text, without the empty ones. An integer above 2^53 is rounded, since real schemas
 * have bounds such as 2^63 - 1.
 *
 * @throws InputError
 */
export function readDocuments(text: string, limits: Limits): YamlDocument[] {
  const source = new Source(text, limits.length);
  const excess = source.parts[MAX_DOCUMENTS] ?? excessSeparatorIn(source.text);
  if (excess !== undefined) {
    throw new InputError(`It passes the limit of ${MAX_DOCUMENTS} documents`, source.positionAt(excess));
  }
  const mark = (value: Span, key?: Span): Place => ({ value, key });
  return readSource(source, { limits, rounds: true, mark }).map(documentOf);
}

function excessSeparatorIn(text: string): number | undefined {
  let documents = 0;
  for (const { index } of text.matchAll(/^---(?=\s)/gm)) if (++documents > MAX_DOCUMENTS) return index;
  return undefined;
}

function documentOf(tree: Tree<Place>): YamlDocument {
  return {
    value: toJson(tree),
    locate: (path, atKey = false) => locate(tree, path, atKey),
    integerAt(path) {
      const found = path.reduce<Tree<Place> | undefined>(childOf, tree);
      return found?.type === "scalar" ? found.exact : undefined;
    },
  };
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
  const { line, column } = tree.mark.value;
  const own = tree.type === "scalar" ? tree.mark.value : { line, column, end: { line, column: column + 1 } };
  return tree.mark.key ?? first?.mark.key ?? own;
}
