import { formatJson, formatLine, wantsColour, type Line } from "./line.ts";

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
