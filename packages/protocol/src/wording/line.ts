// Words with emphasis, for a terminal or a log to show in its own way.
import { printable } from "../record/index.ts";

/** How a piece of text stands out. The words must say the same without it. */
export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** A piece of a line. */
export type Piece = string | { readonly style: Style; readonly text: string };

/** One line of output, whatever its pieces hold. */
export type Line = readonly Piece[];

/** A piece of text in a style. */
export function styled(style: Style, text: string): Piece {
  return { style, text };
}

/** Text that stays on its line: control characters and line breaks become escapes. */
export function oneLine(text: string): string {
  return printable(text)
    .replaceAll("\n", "\\n")
    .replaceAll("\u2028", "\\u2028")
    .replaceAll("\u2029", "\\u2029");
}

/** A line without its styles, and escaped. */
export function plainLine(line: Line): string {
  return oneLine(line.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("")).trimEnd();
}
