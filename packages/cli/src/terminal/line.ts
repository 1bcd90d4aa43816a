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
