// An extension of its own, which edits as a user does and times Trimtab from within the same extension host.
import { renameSync, writeFileSync } from "node:fs";
import {
  commands,
  CompletionItemKind,
  type CompletionList,
  type ExtensionContext,
  languages,
  Position,
  Range,
  type TextDocument,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
} from "vscode";

/** Milliseconds, one for each edit or request, in order. */
export interface Samples {
  readonly diagnostics: number[];
  readonly completion: number[];
  readonly crdDiagnostics: number[];
}

const EDITS = 20;
const CRD_EDITS = 5;
const PATIENCE_MS = 60_000;

/** Called by VS Code. The command writes `samples.json` in the workspace, with the samples or an error. */
export function activate(context: ExtensionContext): void {
  const run = async () => {
    const result = await measure().catch((error: unknown) => ({ error: String(error) }));
    writeFileSync(fileNamed("samples.part").fsPath, JSON.stringify(result));
    renameSync(fileNamed("samples.part").fsPath, fileNamed("samples.json").fsPath);
  };
  context.subscriptions.push(commands.registerCommand("probe.measure", run));
}

function fileNamed(name: string): Uri {
  return Uri.joinPath(workspace.workspaceFolders?.[0]?.uri ?? Uri.file("."), name);
}

async function measure(): Promise<Samples> {
  const samples: Samples = { diagnostics: [], completion: [], crdDiagnostics: [] };
  const { document: manifest } = await window.showTextDocument(fileNamed("manifest.yaml"));
  // This one waits for the workspace to be read.
  await misspell(manifest, "first");
  for (let round = 0; round < EDITS; round++) {
    samples.diagnostics.push(await misspell(manifest, `round${round}`));
    samples.completion.push(await complete(manifest));
  }
  const { document: crd } = await window.showTextDocument(fileNamed("crds/large.yaml"));
  await misspell(crd, "first");
  for (let round = 0; round < CRD_EDITS; round++)
    samples.crdDiagnostics.push(await misspell(crd, `round${round}`));
  return samples;
}

function lineBelowSpec(document: TextDocument): number {
  return document.positionAt(document.getText().search(/^spec:/m)).line + 1;
}

/** From asking for an edit that adds an unknown field, until a diagnostic names it. */
async function misspell(document: TextDocument, name: string): Promise<number> {
  const line = lineBelowSpec(document);
  const edit = new WorkspaceEdit();
  edit.replace(document.uri, new Range(line, 0, name === "first" ? line : line + 1, 0), `  ${name}: 1\n`);
  const start = performance.now();
  await new Promise<void>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`No diagnostic names ${name}.`)), PATIENCE_MS);
    const listener = languages.onDidChangeDiagnostics(() => {
      if (!languages.getDiagnostics(document.uri).some(({ message }) => message.includes(`"${name}"`)))
        return;
      clearTimeout(timer);
      listener.dispose();
      resolve();
    });
    void workspace.applyEdit(edit);
  });
  return performance.now() - start;
}

/** The fields of the spec, asked for through the window and back. */
async function complete(document: TextDocument): Promise<number> {
  const at = new Position(lineBelowSpec(document), 2);
  const start = performance.now();
  const { items } = await commands.executeCommand<CompletionList>(
    "vscode.executeCompletionItemProvider",
    document.uri,
    at,
  );
  const elapsed = performance.now() - start;
  if (items.filter(({ kind }) => kind === CompletionItemKind.Field).length < 50)
    throw new Error("Completion offered no fields.");
  return elapsed;
}
