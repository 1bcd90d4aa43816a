// "Convert to TypeScript": what `trimtab crd import` writes, in a new editor.
import { CodeLens, Range, type TextDocument, Uri, window, workspace } from "vscode";
import { inert } from "../inert.ts";
import { isChartTemplate } from "./documents.ts";

/** One lens, above the first CRD of a document. */
export function conversionLenses(document: TextDocument): CodeLens[] {
  const offset = document.getText().search(/^kind: +["']?CustomResourceDefinition\b/m);
  if (offset < 0 || isChartTemplate(document)) return [];
  const at = document.positionAt(offset);
  const command = {
    title: "Convert to TypeScript",
    command: "trimtab.convertToTypeScript",
    arguments: [document.uri],
  };
  return [new CodeLens(new Range(at, at), command)];
}

/** Converts the CRDs of a file, or of the active editor. The result is unsaved, so nothing is overwritten. */
export async function convertToTypeScript(uri?: unknown): Promise<void> {
  const document =
    uri instanceof Uri ? await workspace.openTextDocument(uri) : window.activeTextEditor?.document;
  const { crdsIn, InputError, readObjects } = await import("@trimtab/crd/input");
  const { importCrds } = await import("@trimtab/crd/import");
  const { lintCrd } = await import("@trimtab/crd/lint");
  try {
    const crds = crdsIn(readObjects(document?.getText() ?? ""));
    if (crds.length === 0)
      throw new InputError("Open a YAML file that holds a CustomResourceDefinition", undefined);
    const converted = await workspace.openTextDocument({ language: "typescript", content: importCrds(crds) });
    await window.showTextDocument(converted);
    const isRefused = crds.some((crd) => lintCrd(crd).some(({ severity }) => severity === "error"));
    if (isRefused)
      void window.showWarningMessage(
        "The API server would refuse this CRD, so the code may not compile or load.",
      );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const place = error.line === undefined ? "" : `Line ${error.line}: `;
    void window.showErrorMessage(inert(`Nothing was converted. ${place}${error.message}.`));
  }
}
