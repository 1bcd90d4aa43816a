// Reads YAML as kubectl does, and keeps each value's line. Nothing here needs Node. No error quotes a value,
// because the text may hold a Secret.
import { Composer, type CST, isAlias, isMap, isScalar, Lexer, LineCounter, Parser } from "yaml";
import type { Document, ParsedNode, YAMLError, YAMLMap } from "yaml";
import { checkCollectionTag, resolveScalar } from "./scalars.ts";
import { InputError, MAX_DEPTH, tooDeep, type Tree } from "./tree.ts";

/** The longest text, in characters. A ConfigMap holds no more. */
export const MAX_LENGTH = 1024 * 1024;
/** The most words, marks, comments, gaps and line ends. An ordinary line has about seven. */
export const MAX_TOKENS = 250_000;
/** The most values, counting an alias as all that it stands for. */
export const MAX_VALUES = 100_000;
/** The most characters in all keys and values, once aliases and variables are filled in. */
export const MAX_EXPANDED_LENGTH = 4 * MAX_LENGTH;

/**
 * The documents of a text, without the empty ones. Each value is marked with its line, which for a map's
 * member is that of its key. `expand` may rewrite each string that is no key.
 *
 * @throws InputError
 */
export function readYaml(text: string, expand = (value: string) => value): Tree<number>[] {
  if (text.length > MAX_LENGTH) {
    throw new InputError(`It has ${text.length} characters, and the limit is ${MAX_LENGTH}`, undefined);
  }
  // Files that were joined have a byte order mark each.
  const source = text.replace(/\r\n?/g, "\n").replace(/^\uFEFF/gm, "");
  refuseControlCharacters(source);

  const lines = new LineCounter();
  const lineAt = (offset: number) => lines.linePos(offset).line;
  const converter = new Converter(lineAt, expand);
  const documents: Tree<number>[] = [];
  for (const { errors, contents } of compose([...parse(source, lines)])) {
    const [error] = errors;
    if (error) {
      const line = lineAt(Math.min(error.pos[0], source.trimEnd().length));
      throw new InputError(explain(error, source.split("\n")[line - 1] ?? ""), line);
    }
    const tree = converter.document(contents);
    if (tree.type !== "scalar" || tree.value !== null) documents.push(tree);
  }
  return documents;
}

function refuseControlCharacters(source: string): void {
  const index = source.search(/[^\t\n\x20-\x7E\x85\xA0-\uFFFD]/);
  if (index < 0) return;
  const code = source.charCodeAt(index).toString(16).toUpperCase().padStart(4, "0");
  throw new InputError(
    `YAML cannot hold the character U+${code}. Remove it, or save the text as UTF-8`,
    source.slice(0, index).split("\n").length,
  );
}

// Stops at the limits while parsing, before anything recurses.
function* parse(source: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(source)) {
    if (++count > MAX_TOKENS) {
      throw new InputError(`It passes the limit of ${MAX_TOKENS} YAML tokens`, lines.lineStarts.length);
    }
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(lines.lineStarts.length);
  }
  yield* parser.end();
}

function compose(tokens: CST.Token[]): Document.Parsed[] {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false });
  // It makes an Error for every mistake, and the stack traces of half a million would take many seconds.
  const limit: unknown = Reflect.get(Error, "stackTraceLimit");
  Reflect.set(Error, "stackTraceLimit", 0);
  try {
    return [...composer.compose(tokens, true)];
  } finally {
    Reflect.set(Error, "stackTraceLimit", limit);
  }
}

function explain(error: YAMLError, line: string): string {
  // What follows a colon in the library's messages is a piece of the text.
  const message = `It is not valid YAML: ${error.message.replace(/(?<=\w): .*/s, "").slice(0, 200)}`;
  if (line.includes("\u00A0")) return `${message}. The line has a no-break space, which is no space to YAML`;
  return /^[^[{]*[[{].*\$\{/.test(line) ? `${message}. Inside [ ] or { }, put \${…} in quotes` : message;
}

interface Extent {
  values: number;
  length: number;
}

interface Anchored extends Extent {
  readonly tree: Tree<number>;
  readonly height: number;
}

class Converter {
  readonly #lineAt: (offset: number) => number;
  readonly #expand: (value: string) => string;
  readonly #anchors = new Map<string, Anchored>();
  readonly #spent: Extent = { values: 0, length: 0 };
  /** The greatest depth reached within the value being converted. */
  #deepest = 0;

  constructor(lineAt: (offset: number) => number, expand: (value: string) => string) {
    this.#lineAt = lineAt;
    this.#expand = expand;
  }

  document(contents: ParsedNode | null): Tree<number> {
    this.#anchors.clear();
    return this.#value(contents, 0, 1);
  }

  #value(node: ParsedNode | null, depth: number, near: number, isKey = false): Tree<number> {
    if (node === null) return { type: "scalar", value: null, mark: near };
    const line = this.#lineAt(node.range[0]);
    if (isAlias(node)) {
      const anchored = this.#anchors.get(node.source);
      if (!anchored) {
        const advice = "Put text that begins with * in quotes";
        throw new InputError(`An alias names no anchor that ends before it in its document. ${advice}`, line);
      }
      this.#spend(anchored, depth + anchored.height, line);
      return { ...anchored.tree, mark: line };
    }
    if (node.anchor === undefined) return this.#content(node, depth, line, isKey);

    this.#anchors.delete(node.anchor);
    const before = { ...this.#spent, deepest: this.#deepest };
    this.#deepest = depth;
    const tree = this.#content(node, depth, line, isKey);
    this.#anchors.set(node.anchor, {
      tree,
      values: this.#spent.values - before.values,
      length: this.#spent.length - before.length,
      height: this.#deepest - depth,
    });
    this.#deepest = Math.max(this.#deepest, before.deepest);
    return tree;
  }

  #content(node: Exclude<ParsedNode, { resolve: unknown }>, depth: number, line: number, isKey: boolean) {
    if (isScalar(node)) {
      const resolved = resolveScalar(node.source, node.type === "PLAIN", node.tag, line);
      const value = typeof resolved === "string" && !isKey ? this.#expand(resolved) : resolved;
      this.#spend({ values: isKey ? 0 : 1, length: String(value).length }, depth, line);
      return { type: "scalar", value, mark: line } as const;
    }
    checkCollectionTag(node.tag, isMap(node) ? "map" : "seq", line);
    this.#spend({ values: 1, length: 0 }, depth + 1, line);
    if (isMap(node))
      return { type: "map", members: this.#members(node, depth + 1, line), mark: line } as const;
    const items: Tree<number>[] = node.items.map((item) => this.#value(item, depth + 1, line));
    return { type: "list", items, mark: line } as const;
  }

  #members(map: YAMLMap.Parsed, depth: number, near: number): Map<string, Tree<number>> {
    const members = new Map<string, Tree<number>>();
    const written = new Map<string, number>();
    for (const pair of map.items) {
      const key = this.#value(pair.key, depth, near, true);
      const name = nameOf(key, pair.key);
      const value = this.#value(pair.value, depth, key.mark);
      if (name === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        // To kubectl, `<<` overrides the keys above it, and the first of several maps wins.
        for (const merged of value.type === "list" ? value.items.toReversed() : [value]) {
          if (merged.type !== "map") throw new InputError("<< takes a map, or a list of maps", key.mark);
          for (const [inherited, member] of merged.members) members.set(inherited, member);
        }
        continue;
      }
      const first = written.get(name);
      if (first !== undefined) {
        const advice = depth === 1 ? "Put a line of --- between objects" : "Keep one";
        const quoted = JSON.stringify(name.slice(0, 80));
        throw new InputError(`The key ${quoted} is also on line ${first}. ${advice}`, key.mark);
      }
      written.set(name, key.mark);
      members.set(name, { ...value, mark: key.mark });
    }
    return members;
  }

  #spend({ values, length }: Extent, depth: number, line: number): void {
    this.#spent.values += values;
    this.#spent.length += length;
    this.#deepest = Math.max(this.#deepest, depth);
    if (depth > MAX_DEPTH) throw tooDeep(line);
    if (this.#spent.values <= MAX_VALUES && this.#spent.length <= MAX_EXPANDED_LENGTH) return;
    const limits = `${MAX_VALUES} values or ${MAX_EXPANDED_LENGTH} characters`;
    throw new InputError(`With aliases and variables filled in, it passes the limit of ${limits}`, line);
  }
}

function nameOf(key: Tree<number>, node: ParsedNode | null): string {
  if (key.type !== "scalar" || key.value === null) {
    throw new InputError("A key must be text. Put it in quotes, as also a value such as {{ x }}", key.mark);
  }
  const name = String(key.value);
  // Text copied from a web page looks indented, and is not.
  if (isScalar(node) && node.type === "PLAIN" && /^\s/.test(name)) {
    throw new InputError("The line is indented with a no-break or other special space. Use spaces", key.mark);
  }
  return name;
}
