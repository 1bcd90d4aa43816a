// What looks the same in every command.
import type { Diagnosis } from "@trimtab/protocol/record";
import { describeSource, type Place } from "@trimtab/protocol/wording";
import type { DiffLine } from "@trimtab/protocol/yaml-diff";
import { styled, type Line, type Piece } from "../terminal/output.ts";

/** Names a line of the user's code from the working directory. */
export const fromHere: Place = (source) => describeSource(source, process.cwd());

/** A heading and its lines, or nothing if there are none. */
export function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? [[], [styled("bold", title)], ...lines] : [];
}

/** A diagnosis: the evidence, then the fix. */
export function diagnosisLines(diagnosis: Diagnosis): Line[] {
  return [
    ["  ", styled("red", diagnosis.message)],
    ["    Fix: ", diagnosis.fix],
  ];
}

/** One line of a diff, behind its sign. */
export function diffLine({ type, text }: DiffLine): Piece {
  switch (type) {
    case "added":
      return styled("green", `+ ${text}`);
    case "removed":
      return styled("red", `- ${text}`);
    case "same":
      return `  ${text}`;
    case "collapsed":
      return styled("dim", `… ${text}`);
  }
}
