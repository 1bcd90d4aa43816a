// Reads YAML as kubectl does, and keeps each value's place. Nothing here needs Node. No error quotes a value,
// because the text may hold a Secret.
import { Composer, CST, type Document, Lexer, Parser, type YAMLError } from "yaml";
import { Converter, type ReadOptions } from "./convert.ts";
import { Source } from "./source.ts";
import { InputError, MAX_DEPTH, type Position, tooDeep, type Tree } from "./tree.ts";

/**
 * The documents of a text, without the empty ones.
 *
 * @throws InputError
 */
export function readYaml<TMark>(text: string, options: ReadOptions<TMark>): Tree<TMark>[] {
  return readCarefully(new Source(text, options.limits.length), options);
}

/** As `readYaml`. */
export function readCarefully<TMark>(source: Source, options: ReadOptions<TMark>): Tree<TMark>[] {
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

/**
 * Refuses a huge text early for what the parser would take many seconds to refuse: too many tokens, or wrong
 * escapes, for each of which it makes an error.
 *
 * @throws InputError
 */
export function screen(source: Source, maxTokens: number): void {
  let [count, offset, previous] = [0, 0, ""];
  for (const lexeme of new Lexer().lex(source.text)) {
    if (++count > maxTokens) throw tooManyTokens(maxTokens, source.positionAt(offset));
    if (lexeme.startsWith('"') && previous !== CST.SCALAR) {
      const token = { type: "double-quoted-scalar", offset, indent: 0, source: lexeme } as const;
      CST.resolveAsScalar(token, false, (at, code) => {
        if (code !== "BAD_DQ_ESCAPE") return;
        throw new InputError("It is not valid YAML: Invalid escape sequence", source.positionAt(at));
      });
    }
    // These marks are the lexer's own, and no part of the text.
    if (lexeme !== CST.SCALAR && lexeme !== CST.DOCUMENT && lexeme !== CST.FLOW_END) offset += lexeme.length;
    previous = lexeme;
  }
}

function tooManyTokens(limit: number, at: Position): InputError {
  return new InputError(`It passes the limit of ${limit} YAML tokens`, at);
}

// Stops at the limits while parsing, before anything recurses.
function* parse(source: Source, maxTokens: number): Generator<CST.Token> {
  let count = 0;
  for (const [index, start] of source.parts.entries()) {
    const parser = new Parser();
    parser.offset = start;
    for (const lexeme of new Lexer().lex(source.text.slice(start, source.parts[index + 1]))) {
      if (++count > maxTokens) throw tooManyTokens(maxTokens, source.positionAt(parser.offset));
      yield* parser.next(lexeme);
      // The stack also holds the document and the scalar being read.
      if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(source.positionAt(parser.offset));
    }
    yield* parser.end();
  }
}

function compose(tokens: CST.Token[]): Document.Parsed[] {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({
    schema: "failsafe",
    uniqueKeys: false,
    resolveKnownTags: false,
    keepSourceTokens: true,
  });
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
