// From the parser's nodes to trees: scalars, aliases and merges as kubectl has them, within the limits.
import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { checkCollectionTag, exactOf, resolveScalar } from "./scalars.ts";
import type { Source } from "./source.ts";
import { InputError, MAX_DEPTH, type Position, type Span, tooDeep, type Tree } from "./tree.ts";

/** How much text is accepted. */
export interface Limits {
  /** The longest text, in characters. */
  readonly length: number;
  /** The most words, marks, comments, gaps and line ends. An ordinary line has about seven. */
  readonly tokens: number;
  /** The most values, counting an alias as all that it stands for. */
  readonly values: number;
  /** The most characters in all keys and values, once aliases and variables are filled in. */
  readonly expandedLength: number;
}

/** How to read a text. */
export interface ReadOptions<TMark> {
  readonly limits: Limits;
  /** Makes a value's mark from where it stands, and where its key does if it is a map's member. */
  readonly mark: (value: Span, key?: Span) => TMark;
  /** Whether an integer above 2^53 is rounded, and not refused. */
  readonly rounds?: boolean;
  /** May rewrite each string that is no key. */
  readonly expand?: (value: string) => string;
}

interface Extent {
  values: number;
  length: number;
}

interface Anchored<TMark> extends Extent {
  readonly tree: Tree<TMark>;
  readonly height: number;
}

/** Where a node stands, and the mark that it gets. */
interface Site<TMark> {
  readonly at: Span;
  readonly mark: TMark;
  readonly depth: number;
  readonly isKey: boolean;
}

/** Converts the documents of one text, which share its limits. */
export class Converter<TMark> {
  readonly #source: Source;
  readonly #options: ReadOptions<TMark>;
  readonly #anchors = new Map<string, Anchored<TMark>>();
  readonly #spent: Extent = { values: 0, length: 0 };
  /** The greatest depth reached within the value being converted. */
  #deepest = 0;

  constructor(source: Source, options: ReadOptions<TMark>) {
    this.#source = source;
    this.#options = options;
  }

  /** How many values the documents have had so far. */
  get values(): number {
    return this.#spent.values;
  }

  document(contents: ParsedNode | null): Tree<TMark> {
    this.#anchors.clear();
    return this.#value(contents, this.#site(contents, 0, this.#source.spanOf(0, 0)));
  }

  #site(node: ParsedNode | null, depth: number, near: Span, key?: Span): Site<TMark> {
    const at = node === null ? near : this.#source.spanOf(node.range[0], node.range[1]);
    return { at, mark: this.#options.mark(at, key), depth, isKey: false };
  }

  #value(node: ParsedNode | null, site: Site<TMark>): Tree<TMark> {
    const { at, mark, depth } = site;
    if (node === null) return { type: "scalar", value: null, mark };
    if (isAlias(node)) {
      const anchored = this.#anchors.get(node.source);
      if (!anchored) {
        const advice = "Put text that begins with * in quotes";
        throw new InputError(`An alias names no anchor that ends before it in its document. ${advice}`, at);
      }
      this.#spend(anchored, depth + anchored.height, at);
      return { ...anchored.tree, mark };
    }
    if (node.anchor === undefined) return this.#content(node, site);

    this.#anchors.delete(node.anchor);
    const before = { ...this.#spent, deepest: this.#deepest };
    this.#deepest = depth;
    const tree = this.#content(node, site);
    this.#anchors.set(node.anchor, {
      tree,
      values: this.#spent.values - before.values,
      length: this.#spent.length - before.length,
      height: this.#deepest - depth,
    });
    this.#deepest = Math.max(this.#deepest, before.deepest);
    return tree;
  }

  #content(node: Exclude<ParsedNode, { resolve: unknown }>, site: Site<TMark>): Tree<TMark> {
    const { at, mark, depth, isKey } = site;
    if (isScalar(node)) {
      const { expand, rounds = false } = this.#options;
      const text = textOf(node);
      const resolved = resolveScalar(text, node.type === "PLAIN", node.tag, at, rounds);
      const value = expand && typeof resolved === "string" && !isKey ? expand(resolved) : resolved;
      this.#spend({ values: isKey ? 0 : 1, length: String(value).length }, depth, at);
      return { type: "scalar", value, mark, ...exactOf(value, text) };
    }
    checkCollectionTag(node.tag, isMap(node) ? "map" : "seq", at);
    this.#spend({ values: 1, length: 0 }, depth + 1, at);
    if (isMap(node)) return { type: "map", members: this.#members(node, depth + 1, at), mark };
    const items = node.items.map((item) => this.#value(item, this.#site(item, depth + 1, at)));
    return { type: "list", items, mark };
  }

  #members(map: YAMLMap.Parsed, depth: number, near: Span): Map<string, Tree<TMark>> {
    const members = new Map<string, Tree<TMark>>();
    const written = new Map<string, number>();
    for (const pair of map.items) {
      const { at, mark } = this.#site(pair.key, depth, near);
      const name = nameOf(this.#value(pair.key, { at, mark, depth, isKey: true }), pair.key, at);
      const value = this.#value(pair.value, this.#site(pair.value, depth, at, at));
      if (name === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        // To kubectl, `<<` overrides the keys above it, and the first of several maps wins.
        for (const merged of value.type === "list" ? value.items.toReversed() : [value]) {
          if (merged.type !== "map") throw new InputError("<< takes a map, or a list of maps", at);
          for (const [inherited, member] of merged.members) members.set(inherited, member);
        }
        continue;
      }
      const first = written.get(name);
      if (first !== undefined) {
        const advice = depth === 1 ? "Put a line of --- between objects" : "Keep one";
        const quoted = JSON.stringify(name.slice(0, 80));
        throw new InputError(`The key ${quoted} is also on line ${first}. ${advice}`, at);
      }
      written.set(name, at.line);
      members.set(name, value);
    }
    return members;
  }

  #spend({ values, length }: Extent, depth: number, at: Position): void {
    const { limits, expand } = this.#options;
    this.#spent.values += values;
    this.#spent.length += length;
    this.#deepest = Math.max(this.#deepest, depth);
    if (depth > MAX_DEPTH) throw tooDeep(at);
    if (this.#spent.values <= limits.values && this.#spent.length <= limits.expandedLength) return;
    const filled = expand ? "aliases and variables" : "aliases";
    const limit = `${limits.values} values or ${limits.expandedLength} characters`;
    throw new InputError(`With ${filled} filled in, it passes the limit of ${limit}`, at);
  }
}

// The library drops the spaces of a block that holds nothing else, even if its indentation is given.
function textOf({ source, srcToken }: Scalar.Parsed): string {
  // The search comes first because it also makes V8 join a string that was built up in pieces, and free them.
  if (/[^\n]/.test(source) || srcToken?.type !== "block-scalar") return source;
  const [header] = srcToken.props;
  const marks = header && "source" in header ? header.source : "";
  const indent = srcToken.indent + Number(/\d/.exec(marks)?.[0] ?? Infinity);
  const lines = srcToken.source.split("\n").map((line) => line.slice(indent));
  const content = lines.slice(0, lines.findLastIndex((line) => line !== "") + 1).join("\n");
  if (content === "") return source;
  if (marks.includes("+")) return lines.join("\n");
  return marks.includes("-") ? content : `${content}\n`;
}

function nameOf(key: Tree<unknown>, node: ParsedNode | null, at: Position): string {
  if (key.type !== "scalar" || key.value === null) {
    throw new InputError("A key must be text. Put it in quotes, as also a value such as {{ x }}", at);
  }
  const name = String(key.value);
  // Text copied from a web page looks indented, and is not.
  if (isScalar(node) && node.type === "PLAIN" && /^\s/.test(name)) {
    throw new InputError("The line is indented with a no-break or other special space. Use spaces", at);
  }
  return name;
}
