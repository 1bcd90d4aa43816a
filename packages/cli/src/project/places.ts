// The places that an error names when a module does not load.
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import type { SourceLine } from "@trimtab/protocol/record";

const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+):(\d+):(\d+)\)?$/;
const SYNTAX = /^(.+?):(\d+):(\d+): ERROR: (.*)$/m;

/** The first of esbuild's complaints in some text, if it has one. */
export function syntaxErrorIn(text: string): { message: string; places: SourceLine[] } | undefined {
  const match = SYNTAX.exec(text);
  // esbuild counts columns from 0.
  return match ? { message: match[4] ?? "", places: placeOf(match, 1) } : undefined;
}

/** The places of a stack's frames. */
export function placesOfStack(stack: string): SourceLine[] {
  return stack.split("\n").flatMap((line) => placeOf(FRAME.exec(line), 0));
}

function placeOf(match: RegExpExecArray | null, shift: number): SourceLine[] {
  const [, name = "", line, column] = match ?? [];
  const file = name.startsWith("file:///") ? fileURLToPath(name) : name;
  return isAbsolute(file) ? [{ file, line: Number(line), column: Number(column) + shift }] : [];
}
