// Reads YAML as kubectl does, and keeps each value's place. Nothing here needs Node. No error quotes a value,
// because the text may hold a Secret.
import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from "yaml";
import { Converter, type ReadOptions } from "./convert.ts";
import { Source } from "./source.ts";
import { InputError, MAX_DEPTH, tooDeep, type Tree } from "./tree.ts";

/**
 * The documents of a text, without the empty ones.
 *
 * @throws InputError
 */
export function readYaml<TMark>(text: string, options: ReadOptions<TMark>): Tree<TMark>[] {
  const source = new Source(text, options.limits.length);
  const converter = new Converter(source, options);
  const documents: Tree<TMark>[] = [];
  for (const { errors, contents } of compose([...parse(source, options.limits.tokens)])) {
    const [error] = errors;
    if (error) {
      const at = source.positionAt(Math.min(error.pos[0], source.text.trimEnd().length));
      throw new InputError(explain(error, source.text.split("\n")[at.line - 1] ?? ""), at);
    }
    const tree = converter.document(contents);
    if (tree.type !== "scalar" || tree.value !== null) documents.push(tree);
  }
  return documents;
}

// Stops at the limits while parsing, before anything recurses.
function* parse(source: Source, maxTokens: number): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(source.text)) {
    if (++count > maxTokens) {
      throw new InputError(`It passes the limit of ${maxTokens} YAML tokens`, source.positionAt(parser.offset));
    }
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(source.positionAt(parser.offset));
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
