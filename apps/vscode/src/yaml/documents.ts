// Open YAML documents, each version of which is read once.
import type { Position as Place } from "@trimtab/crd/finding";
import type { Reading } from "@trimtab/crd/review";
import { type DocumentSelector, languages, type Position, type TextDocument, workspace } from "vscode";

/** What people edit. An old version in a diff has another scheme. */
export const YAML: DocumentSelector = ["file", "untitled"].map((scheme) => ({ language: "yaml", scheme }));

/** A file without this word holds no CRD. */
export const CRD_KIND = "CustomResourceDefinition";

const readings = new WeakMap<TextDocument, { version: number; reading: Reading }>();

/** Whether a document is open, and YAML. */
export function isYaml(document: TextDocument): boolean {
  return !document.isClosed && languages.match(YAML, document) > 0;
}

/** Whether a document is in a chart's templates, where even valid YAML is not yet what will be applied. */
export function isChartTemplate(document: TextDocument): boolean {
  return (
    /(^|\/)templates\//.test(workspace.asRelativePath(document.uri)) && document.getText().includes("{{")
  );
}

/** What a document holds now. */
export async function readingOf(document: TextDocument): Promise<Reading> {
  const { readTolerantly } = await import("@trimtab/crd/review");
  const known = readings.get(document);
  if (known?.version === document.version) return known.reading;
  const reading = readTolerantly(document.getText());
  readings.set(document, { version: document.version, reading });
  return reading;
}

/** The CRD tools count from 1. */
export function placeOf({ line, character }: Position): Place {
  return { line: line + 1, column: character + 1 };
}
