// Carries out a plan of `@trimtab/crd/scaffold` as one edit, which one undo takes back.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Plan } from "@trimtab/crd/scaffold";
import { TextDocumentChangeReason, Uri, window, workspace, WorkspaceEdit, type TextDocument } from "vscode";
import { inert } from "../inert.ts";

/** Does all of a plan or nothing, and opens its new files with the first in front. */
export async function applyPlan(folder: string, { files, insertions, byHand }: Plan): Promise<void> {
  const uriOf = (path: string) => Uri.file(join(folder, path));
  const taken = files.map(({ path }) => path).filter((path) => existsSync(join(folder, path)));
  if (taken.length > 0)
    throw new Error(`Nothing was written, because these exist already: ${taken.join(", ")}.`);
  const edit = new WorkspaceEdit();
  for (const { path, text } of files) edit.createFile(uriOf(path), { contents: Buffer.from(text) });
  const saved = new Map<TextDocument, string>();
  for (const { path, offset, text } of insertions) {
    const document = await workspace.openTextDocument(uriOf(path));
    edit.insert(document.uri, document.positionAt(offset), text);
    // Unsaved work is the user's to save.
    if (!document.isDirty) saved.set(document, document.getText());
  }
  if (!(await workspace.applyEdit(edit)))
    throw new Error(`Cannot write to ${folder}. Check its permissions.`);
  for (const [document, before] of saved) {
    // VS Code drops a document that no editor shows, and with it its part of the undo.
    await window.showTextDocument(document, { preview: false });
    await document.save();
    saveOnUndo(document, before);
  }
  for (const { path } of files.toReversed()) await window.showTextDocument(uriOf(path), { preview: false });
  if (byHand.length > 0) {
    const [first = "", ...rest] = byHand.map(inert);
    void window.showWarningMessage(first, { modal: true, detail: rest.join("\n") });
  }
}

// An undo deletes the new files at once, so the module on disk must not go on importing them.
function saveOnUndo(document: TextDocument, before: string): void {
  const listener = workspace.onDidChangeTextDocument((change) => {
    if (change.document !== document || change.contentChanges.length === 0) return;
    listener.dispose();
    if (change.reason === TextDocumentChangeReason.Undo && document.getText() === before)
      void document.save();
  });
}
