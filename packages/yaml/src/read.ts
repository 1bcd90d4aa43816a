// Reads YAML as kubectl does, and keeps each value's place. Nothing here needs Node. No error quotes a value,
// because the text may hold a Secret.
import { Composer, CST, type Document, Lexer, Parser, type YAMLError } from "yaml";
import { Converter, type ReadOptions } from "./convert.ts";
import { BYTES_PER_VALUE, bytesOf, MAX_BYTES } from "./memory.ts";
import { quietly } from "./quiet.ts";
import { Source } from "./source.ts";
import { InputError, MAX_DEPTH, tooDeep, type Tree } from "./tree.ts";

type Mistake = Pick<YAMLError, "code" | "message"> & { readonly pos: readonly [number, ...number[]] };

/**
 * The documents of a text, without the empty ones.
 *
 * @throws InputError
 */
export function readYaml<TMark>(text: string, options: ReadOptions<TMark>): Tree<TMark>[] {
  return readSource(new Source(text, options.limits.length), options);
}

/** As `readYaml`. */
export function readSource<TMark>(source: Source, options: ReadOptions<TMark>): Tree<TMark>[] {
  const converter = new Converter(source, options);
  const trees: Tree<TMark>[] = [];
  const kept = () => converter.values * BYTES_PER_VALUE;
  const take = ({ errors: [error], contents }: Document.Parsed) => {
    if (error) throw refusalOf(error, source);
    const tree = converter.document(contents);
    if (tree.type !== "scalar" || tree.value !== null) trees.push(tree);
  };
  quietly(() => parse(source, options.limits.tokens, kept, take));
  return trees;
}

// Hands each document over before it parses the next, and stops at the limits before anything recurses.
function parse(
  source: Source,
  maxTokens: number,
  kept: () => number,
  take: (it: Document.Parsed) => void,
): void {
  const composer = strictComposer(source);
  const flush = (isLast: boolean) => {
    for (const document of composer.end(isLast, source.text.length)) take(document);
  };
  const compose = (tokens: Iterable<CST.Token>) => {
    for (const token of tokens) {
      for (const document of composer.next(token)) take(document);
      if (token.type !== "error") continue;
      throw refusalOf({ pos: [token.offset], code: "UNEXPECTED_TOKEN", message: token.message }, source);
    }
  };
  let [count, bytes, previous] = [0, 0, ""];
  for (const [index, start] of source.parts.entries()) {
    const parser = new Parser();
    const here = () => source.positionAt(parser.offset);
    parser.offset = start;
    for (const lexeme of new Lexer().lex(source.text.slice(start, source.parts[index + 1]))) {
      if (++count > maxTokens)
        throw new InputError(`It passes the limit of ${maxTokens} YAML tokens`, here());
      bytes += bytesOf(lexeme, previous === CST.SCALAR);
      if (bytes > MAX_BYTES) {
        const advice = "Split it into smaller documents or files";
        throw new InputError(
          `Reading it passes the limit of ${MAX_BYTES / 1e6} MB of memory. ${advice}`,
          here(),
        );
      }
      previous = lexeme;
      const [before] = parser.stack;
      compose(parser.next(lexeme));
      // The stack also holds the document and the scalar being read.
      if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(here());
      if (parser.stack[0] === before || parser.stack[0]?.type !== "document") continue;
      flush(false);
      bytes = kept();
    }
    compose(parser.end());
  }
  flush(true);
}

function strictComposer(source: Source): Composer {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({
    schema: "failsafe",
    uniqueKeys: false,
    resolveKnownTags: false,
    keepSourceTokens: true,
  });
  // It would keep an Error for every mistake and warning, of which a text can hold millions. It has no option
  // to stop at the first, and reports again what is thrown within a collection.
  let first: InputError | undefined;
  type Place = number | [number] | { offset: number };
  Reflect.set(composer, "onError", (at: Place, code: Mistake["code"], message: string, isWarning = false) => {
    if (isWarning) return;
    const offset = typeof at === "number" ? at : "offset" in at ? at.offset : at[0];
    throw (first ??= refusalOf({ pos: [offset], code, message }, source));
  });
  return composer;
}

function refusalOf(error: Mistake, source: Source): InputError {
  const at = source.positionAt(Math.min(error.pos[0], source.text.trimEnd().length));
  return new InputError(explain(error, source.lineAt(at.line)), at);
}

function explain(error: Mistake, line: string): string {
  // What follows a colon in the library's messages is a piece of the text, and so is a wrong escape.
  const cause = error.message.replace(/(?<=\w): .*|(?<=^Invalid escape sequence) .*/s, "");
  const message = `It is not valid YAML: ${cause.slice(0, 200)}`;
  if (line.startsWith("```")) return `${message}. Remove Markdown's fences`;
  if (/^\s*\/\//.test(line)) return `${message}. A comment begins with #, and JSON has none`;
  if (error.code === "TAB_AS_INDENT") return `${message}. Use spaces`;
  if (error.code === "UNEXPECTED_TOKEN" && line.startsWith("{")) {
    return `${message}. Put a line of --- between objects`;
  }
  if (line.includes("\u00A0")) return `${message}. The line has a no-break space, which is no space to YAML`;
  if (error.message.startsWith("Implicit") && /^[ -]*[\w./-]+(:\S+)? *$/.test(line)) {
    return `${message}. Put a colon and a space after the key`;
  }
  return /^[^[{]*[[{].*\$\{/.test(line) ? `${message}. Inside [ ] or { }, put \${…} in quotes` : message;
}
