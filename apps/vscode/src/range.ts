import type { Span } from "@trimtab/crd/finding";
import { Range } from "vscode";

/** A column beyond any line. VS Code ends a range with its line. */
export const LINE_END = 10_000;

/** The CRD tools count from 1, and VS Code from 0. */
export function rangeOf({ line, column, end }: Span): Range {
  return new Range(line - 1, column - 1, end.line - 1, end.column - 1);
}
