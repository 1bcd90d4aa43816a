import { existsSync } from "node:fs";
import { join } from "node:path";
import { TEST_SUFFIX, testFilesFor } from "@trimtab/protocol/node";
import type { RunRecord } from "@trimtab/protocol/record";
import { Uri, window, workspace, WorkspaceEdit } from "vscode";
import { answered } from "../command.ts";
import { chooseFolder, ENTRY } from "../project/projects.ts";
import { inWorkspace } from "./paths.ts";
import { workspaceFolders } from "./session.ts";
import { isLocal, type Target } from "./target.ts";

const TITLE = "Save as Test";

/** Writes a test that replays a run, and the record beside it, as one edit. No file is overwritten. */
export async function saveAsTest(record: RunRecord, target: Target): Promise<void> {
  const own = isLocal(target) ? inWorkspace(target.cwd, workspaceFolders()) : undefined;
  const folder = own ?? (await chooseFolder("Open the operator's project first: the test is saved there."));
  const entry = await askEntry(folder);
  const filesFor = (name: string) => testFilesFor(record, { test: join(folder, name.trim()), entry });
  const { id, object } = record.run;
  const name = await window.showInputBox({
    title: TITLE,
    prompt: "The test's file. The run's record is saved beside it: read that before you share it.",
    value: `test/${`${object.name}-${id}`.replace(/[^\w-]/g, "-")}.test.ts`,
    validateInput(text) {
      if (!TEST_SUFFIX.test(text.trim())) return "Vitest would not find it. End its name with .test.ts.";
      if (!inWorkspace(join(folder, text.trim()), [folder])) return "Choose a file inside the project.";
      const isTaken = filesFor(text).some(([path]) => existsSync(path));
      return isTaken ? "That test or its record exists already. Choose another name." : undefined;
    },
  });
  const files = filesFor(answered(name));
  const edit = new WorkspaceEdit();
  for (const [path, content] of files) edit.createFile(Uri.file(path), { contents: Buffer.from(content) });
  if (!(await workspace.applyEdit(edit)))
    throw new Error(`Cannot write ${name}. Check that its folder can be written.`);
  await window.showTextDocument(Uri.file(files[0][0]));
}

async function askEntry(folder: string): Promise<string> {
  const usual = join(folder, ENTRY);
  if (existsSync(usual)) return usual;
  const typed = await window.showInputBox({
    title: TITLE,
    prompt: "The module whose default export is the operator, which the test must import.",
    validateInput: (text) =>
      /\.m?[jt]s$/.test(text) && existsSync(join(folder, text))
        ? undefined
        : "Give its path within the project.",
  });
  return join(folder, answered(typed));
}
