// What looks the same in every command.
import type { WriteSummary } from "@trimtab/protocol";
import type { Diagnosis, LogLevel, RunOutcome, SourceLine } from "@trimtab/protocol/record";
import { describeOutcome, describeSource, type Ending } from "@trimtab/protocol/wording";
import { styled, type Line, type Piece, type Style } from "../terminal/line.ts";

const LEVELS: Record<LogLevel, Style> = { debug: "dim", info: "cyan", warn: "yellow", error: "red" };

/** The colour of each outcome. */
export const OUTCOME_STYLES: Record<RunOutcome, Style> = {
  ready: "green",
  finalized: "green",
  waiting: "yellow",
  failed: "red",
  stalled: "red",
  conflict: "dim",
  cancelled: "dim",
};

/** A heading and its lines, or nothing if there are none. */
export function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? [[], [styled("bold", title)], ...lines] : [];
}

/** How a run ended. */
export function outcomePiece(ending: Ending): Piece {
  return styled(OUTCOME_STYLES[ending.outcome] ?? "bold", describeOutcome(ending));
}

/** A log level, of a fixed width. */
export function levelPiece(level: LogLevel): Piece {
  return styled(LEVELS[level] ?? "bold", level.toUpperCase().padEnd(5));
}

/** A log line's fields, to follow its message. */
export function fieldsPiece(fields: Readonly<Record<string, unknown>> = {}): Piece {
  const pairs = Object.entries(fields).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  return styled("dim", pairs.join(""));
}

/** A line of the user's code, in the form that terminals make a link of. */
export function sourcePiece(source: SourceLine | undefined): Piece {
  return source ? styled("dim", `  ${describeSource(source, process.cwd())}`) : "";
}

/** One write of a run, given its words. The fields of the object's own status would mostly repeat the outcome. */
export function writeLine({ call, outcome, source }: WriteSummary, words: string): Line {
  return [
    "did   ",
    call === "status" && outcome === "written" ? "Updated its status" : words,
    sourcePiece(source),
  ];
}

/** A diagnosis: the evidence, then the fix. */
export function diagnosisLines(diagnosis: Diagnosis): Line[] {
  return [
    ["  ", styled("red", diagnosis.message)],
    ["    Fix: ", diagnosis.fix],
  ];
}
