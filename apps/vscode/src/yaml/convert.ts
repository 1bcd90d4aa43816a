// "Convert to TypeScript": what `trimtab crd import` writes, in a new editor.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { CodeLens, Position, Range, type TextDocument, Uri, window, workspace, WorkspaceEdit } from "vscode";
import { inert } from "../inert.ts";
import { findProjects, isInside } from "../project/projects.ts";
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
  const { kebab } = await import("@trimtab/crd/scaffold");
  try {
    const crds = crdsIn(readObjects(document?.getText() ?? ""));
    const [first] = crds;
    if (!document || !first)
      throw new InputError("Open a YAML file that holds a CustomResourceDefinition", undefined);
    const code = importCrds(crds);
    const { group, names } = first.value.spec;
    const stem = crds.length === 1 ? kebab(names.kind) : group;
    const converted = await workspace.openTextDocument(freeName(await folderFor(document.uri), stem));
    const edit = new WorkspaceEdit();
    edit.insert(converted.uri, new Position(0, 0), code);
    await workspace.applyEdit(edit);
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

/** Where a project keeps its resources, or else beside the YAML. */
async function folderFor({ scheme, fsPath }: Uri): Promise<string> {
  if (scheme !== "file") return workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const project = (await findProjects()).find((folder) => isInside(folder, fsPath));
  return project === undefined ? dirname(fsPath) : join(project, "src/resources");
}

/** An unsaved document that has a path is saved there. One that has none is named after its first line. */
function freeName(folder: string, stem: string): Uri {
  const safe = stem.replace(/[^\w-]+/g, "-") || "resource";
  for (let count = 1; ; count++) {
    const path = join(folder, `${safe}${count > 1 ? `-${count}` : ""}.ts`);
    const uri = Uri.file(path).with({ scheme: "untitled" });
    const isOpen = workspace.textDocuments.some((it) => it.uri.toString() === uri.toString());
    if (!isOpen && !existsSync(path)) return uri;
  }
}
