// Everything that a command shows is a `Line`, and is escaped here, so no view can forget to.
import { styleText } from "node:util";
import { oneLine, styled, type Line } from "@trimtab/protocol/wording";

export { styled, type Line, type Piece, type Style } from "@trimtab/protocol/wording";

/** A line as the terminal gets it. */
export function formatLine(line: Line, colour: boolean): string {
  const pieces = line.map((piece) => {
    if (typeof piece === "string") return oneLine(piece);
    const text = oneLine(piece.text);
    return colour && text ? styleText(piece.style, text, { validateStream: false }) : text;
  });
  return pieces.join("").trimEnd();
}

/** A value as one line of JSON. `JSON.stringify` lets through C1 controls, bidi overrides and line separators. */
export function formatJson(value: unknown): string {
  return oneLine(JSON.stringify(value));
}

/** Text of several lines, each behind a bar, so that none can pass for the command's own. */
export function quoted(text: string, indent = "  "): Line[] {
  return text.split(/\r?\n/).map((line) => [indent, styled("dim", "| "), line]);
}

/** Whether to colour a stream: a terminal, unless `NO_COLOR` or `FORCE_COLOR` says otherwise. */
export function wantsColour(stream: { isTTY?: boolean }, env = process.env): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR !== undefined) return !["0", "false"].includes(env.FORCE_COLOR);
  return stream.isTTY === true && env.TERM !== "dumb";
}

/** Writes a command's result. */
export function print(lines: readonly Line[]): void {
  write(process.stdout, lines);
}

/** Writes a result as one line of JSON. */
export function printJson(value: unknown): void {
  process.stdout.write(`${formatJson(value)}\n`);
}

/** Tells the user something that is not the result, and so stays out of a pipe. */
export function tell(...lines: Line[]): void {
  // The reader of the result has gone, and the command is about to end without a word.
  if (!process.stdout.errored) write(process.stderr, lines);
}

function write(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  const colour = wantsColour(stream);
  if (lines.length > 0) stream.write(lines.map((line) => `${formatLine(line, colour)}\n`).join(""));
}
