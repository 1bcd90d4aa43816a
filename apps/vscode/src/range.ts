import type { Span } from "@trimtab/crd/finding";
import { Range } from "vscode";

/** The CRD tools count from 1, and VS Code from 0. */
export function rangeOf({ line, column, end }: Span): Range {
  return new Range(line - 1, column - 1, end.line - 1, end.column - 1);
}
