// Finds keys and values by their indentation alone, so that it makes sense of text that is half typed.

/** A key or a scalar of a document. Lines and columns count from 0. */
export interface Word {
  /** A `bare` word has no key before it and no colon after it: it is a list's item, or a key being typed. */
  readonly role: "key" | "value" | "bare";
  /** The way to it. That of a key, and of its value, ends with the key. */
  readonly path: readonly (string | number)[];
  /** As it is written, with any quotes. */
  readonly text: string;
  readonly line: number;
  readonly column: number;
  /** Whether it is within `{ }` or `[ ]`. */
  readonly inFlow: boolean;
}

/** A map's key or a list's index, and its column. Within `{ }`, a key that is still to come is `undefined`. */
interface Level {
  readonly column: number;
  step: string | number | undefined;
}

// Past these, a line is data and the nesting is a mistake.
const LONGEST_LINE = 4096;
const MOST_LEVELS = 100;
const DASH = /^-(?: +|$)/;
const KEY = /^("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'#[{](?:(?! #).)*?):(?: +|$)/;
const ANCHOR_OR_TAG = /^(?:[&!]\S*(?: +|$))*/;
const SCALAR = /^(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|[^#](?:(?! #).)*)/;
const FLOW_PIECE = /#.*|[[\]{},:]|"(?:[^"\\]|\\.)*"?|'[^']*'?|(?:[^\s[\]{},:]|:(?![\s[\]{},]|$)| (?![ #]))+/g;

/** A word without its quotes. */
export function unquoted(text: string): string {
  return text.replace(/^(["'])(.*?)\1?$/, "$2");
}

/** The words of the lines of one document. It never fails. */
export function outlineOf(lines: readonly string[]): Word[] {
  const words: Word[] = [];
  const block: Level[] = [];
  const flow: Level[] = [];
  /** Lines that are indented more than this go on with a scalar. */
  let scalarColumn = Infinity;

  function add(role: Word["role"], text: string, line: number, column: number): void {
    const path = [...block, ...flow].flatMap(({ step }) => step ?? []);
    words.push({ role, path, text: text.trimEnd(), line, column, inFlow: flow.length > 0 });
  }

  function readFlow(rest: string, line: number, column: number): void {
    for (const { 0: piece, index } of rest.matchAll(FLOW_PIECE)) {
      const [text, level] = [piece.trimStart(), flow.at(-1)];
      const at = column + index + piece.length - text.length;
      if (text === "{" || text === "[") {
        if (flow.length < MOST_LEVELS) flow.push({ column: at, step: text === "[" ? 0 : undefined });
      } else if (text === "}" || text === "]") flow.pop();
      else if (!level || /^(#|:?$)/.test(text)) continue;
      else if (text === ",") level.step = typeof level.step === "number" ? level.step + 1 : undefined;
      else if (level.step === undefined && rest[index + piece.length] === ":") {
        level.step = unquoted(text);
        add("key", text, line, at);
      } else add(typeof level.step === "string" ? "value" : "bare", text, line, at);
    }
  }

  function readBlock(rest: string, line: number, column: number): void {
    const skip = (length: number) => ([rest, column] = [rest.slice(length), column + length]);
    const leave = (from: number) => block.splice(block.findLastIndex((level) => level.column < from) + 1);
    // oxlint-disable-next-line no-useless-assignment -- The update of the loop reads it.
    for (let dash; (dash = DASH.exec(rest)) && block.length < MOST_LEVELS; skip(dash[0].length)) {
      // A list may stand at the column of its key.
      leave(column + 1);
      const level = block.at(-1);
      if (level?.column === column && typeof level.step === "number") level.step++;
      else block.push({ column, step: 0 });
    }
    leave(column);
    const [whole, key] = KEY.exec(rest) ?? [""];
    if (key !== undefined && block.length < MOST_LEVELS) {
      block.push({ column, step: unquoted(key.trimEnd()) });
      add("key", key, line, column);
      skip(whole.length);
    }
    skip(ANCHOR_OR_TAG.exec(rest)?.[0].length ?? 0);
    if (/^[[{]/.test(rest)) return readFlow(rest, line, column);
    const [scalar] = SCALAR.exec(rest) ?? [];
    if (scalar === undefined) return;
    add(key === undefined ? "bare" : "value", scalar, line, column);
    if (key !== undefined || /^[|>]/.test(scalar)) scalarColumn = block.at(-1)?.column ?? Infinity;
  }

  lines.forEach((text, line) => {
    const column = text.search(/\S/);
    if (column < 0 || column > scalarColumn || text[column] === "#") return;
    scalarColumn = Infinity;
    const rest = text.slice(column, column + LONGEST_LINE);
    // A bracket that was left open ends where the indentation does.
    if (column <= (block.at(-1)?.column ?? -1) && !/^[\]}]/.test(rest)) flow.length = 0;
    (flow.length > 0 ? readFlow : readBlock)(rest, line, column);
  });
  return words;
}
