// What looks the same wherever a run is told in lines.
import type { WriteSummary } from "../messages/index.ts";
import type { LogLevel, RunOutcome, SourceLine } from "../record/index.ts";
import { styled, type Line, type Piece, type Style } from "./line.ts";
import { describeOutcome, type Ending } from "./outcome.ts";

/** Names a line of the user's code as the reader can reach it. */
export type Place = (source: SourceLine) => string;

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
export function sourcePiece(source: SourceLine | undefined, place: Place): Piece {
  return source ? styled("dim", `  ${place(source)}`) : "";
}

/** One write of a run, given its words. The fields of the object's own status would mostly repeat the outcome. */
export function writeLine({ call, outcome, source }: WriteSummary, words: string, place: Place): Line {
  return [
    "did   ",
    call === "status" && outcome === "written" ? "Updated its status" : words,
    sourcePiece(source, place),
  ];
}
