import { outlineOf, unquoted, type Word } from "@trimtab/yaml";
import type { Path, Position, Span } from "../finding/index.ts";
import { isSeparator, linesOf } from "../review/documents.ts";

/** The word at a place in a manifest, which may be empty. */
export interface Cursor extends Pick<Word, "role" | "inFlow"> {
  /** The way to the word from its object. That of a key, and of its value, ends with the key. */
  readonly path: Path;
  readonly span: Span;
  /** How far the word stands to the right of its line's indentation, as it does after a dash. */
  readonly inset: number;
  /** The keys of the map that the word is in, other than the word itself. */
  readonly siblings: ReadonlySet<string>;
  readonly apiVersion: string | undefined;
  readonly kind: string | undefined;
}

// Put where the cursor is, it makes a word even of nothing. It is a noncharacter, which no text should hold.
const MARK = "\uFDD0";

/** What is at a position, unless that is in a comment or in a text of several lines. */
export function cursorAt(text: string, { line, column }: Position): Cursor | undefined {
  const lines = linesOf(text);
  const own = lines[line - 1];
  if (own === undefined || isSeparator(own)) return undefined;
  const first = lines.findLastIndex((it, index) => index < line && isSeparator(it)) + 1;
  const end = lines.findIndex((it, index) => index >= line && isSeparator(it));
  lines[line - 1] = own.slice(0, column - 1) + MARK + own.slice(column - 1);

  const words = outlineOf(lines.slice(first, end < 0 ? undefined : end));
  const word = words.find((it) => it.line === line - 1 - first && it.text.includes(MARK));
  if (!word || word.text.startsWith(`${MARK} `)) return undefined;
  const clean = (written: string) => unquoted(written.replace(MARK, ""));
  const below = (role: Word["role"], path: Path) =>
    words.filter(
      (it) =>
        it.role === role &&
        it.path.length === path.length + 1 &&
        path.every((step, index) => step === it.path[index]),
    );
  const memberOf = (path: Path, name: string) => {
    const member = below("value", path).find((it) => clean(String(it.path.at(-1))) === name);
    return member && clean(member.text);
  };

  const isItem = word.path[0] === "items" && word.path.length > 1 && memberOf([], "kind")?.endsWith("List");
  const root = word.path.slice(0, isItem ? 2 : 0);
  const keys = below("key", word.role === "bare" ? word.path : word.path.slice(0, -1));
  return {
    role: word.role,
    inFlow: word.inFlow,
    path: word.path.slice(root.length).map((step) => (typeof step === "string" ? clean(step) : step)),
    span: { line, column: word.column + 1, end: { line, column: word.column + word.text.length } },
    inset: word.column - (lines[line - 1]?.search(/\S/) ?? 0),
    siblings: new Set(keys.filter((key) => key !== word).map((key) => clean(key.text))),
    apiVersion: memberOf(root, "apiVersion"),
    kind: memberOf(root, "kind"),
  };
}
