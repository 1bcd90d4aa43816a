import { jsonObjectsIn } from "./json.ts";
import { InputError, type Position, type Span } from "./tree.ts";

/** A text that is fit to be parsed, and the places in it. */
export class Source {
  /** With LF for every line end, and no byte order marks. Neither change moves a line or a column. */
  readonly text: string;
  /** Where the parts start that are parsed on their own: each of several JSON objects, or else the whole. */
  readonly parts: readonly number[];
  readonly #lineStarts = [0];

  /** @throws InputError */
  constructor(text: string, maxLength: number) {
    if (text.length > maxLength) {
      throw new InputError(`It has ${text.length} characters, and the limit is ${maxLength}`, undefined);
    }
    // Files that were joined have a byte order mark each. For millions of line ends, `replace` takes far more heap.
    this.text = text
      .split(/\r\n?/)
      .join("\n")
      .replace(/^\uFEFF/gm, "");
    for (let end = this.text.indexOf("\n"); end >= 0; end = this.text.indexOf("\n", end + 1)) {
      this.#lineStarts.push(end + 1);
    }

    const control = this.text.search(/[^\t\n\x20-\x7E\x85\xA0-\uFFFD]/);
    // kubectl takes these two in JSON, though YAML has neither.
    const objects = control >= 0 || /\}\s*\{/.test(this.text) ? jsonObjectsIn(this.text) : undefined;
    this.parts = objects ?? [0];
    if (control < 0 || objects) return;
    const code = this.text.charCodeAt(control).toString(16).toUpperCase().padStart(4, "0");
    throw new InputError(
      `YAML cannot hold the character U+${code}. Remove it, or save the text as UTF-8`,
      this.positionAt(control),
    );
  }

  positionAt(offset: number): Position {
    let [low, high] = [0, this.#lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - (this.#lineStarts[low] ?? 0) + 1 };
  }

  /** A line without its end. The first is 1. */
  lineAt(line: number): string {
    return this.text.slice(this.#lineStarts[line - 1], this.#lineStarts[line]).replace("\n", "");
  }

  /** The text between two offsets, less the blanks at its end. */
  spanOf(start: number, end: number): Span {
    while (end > start && " \t\n".includes(this.text.charAt(end - 1))) end--;
    const { line, column } = this.positionAt(start);
    return { line, column, end: this.positionAt(end) };
  }
}
