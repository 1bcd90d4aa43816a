// "New Operator Project". The CLI makes it, since it also packs itself into it.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { defaultKind, defaultOperatorName, kebab, nameProblem } from "@trimtab/crd/scaffold";
import { commands, ProgressLocation, Uri, window, workspace } from "vscode";
import { answered } from "../command.ts";
import { outputOf } from "./child.ts";
import { standaloneCli } from "./cli.ts";
import { askResource, askText } from "./questions.ts";

const TITLE = "New Operator Project";
const PATIENCE_SECONDS = 300;

/** Makes a project in the open folder if that is empty, and else in a new one, which it opens. */
export async function newProject(signal: AbortSignal): Promise<void> {
  const cli = answered(await standaloneCli());
  const open = workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const empty = open.find((folder) => readdirSync(folder).every((name) => name.startsWith(".")));
  const parent = empty ?? (await askParent());
  const name = await askText(
    {
      title: TITLE,
      prompt: "The operator's name.",
      value: defaultOperatorName(empty ? basename(empty) : "my-operator"),
    },
    (text) =>
      nameProblem("operator", text) ??
      (!empty && existsSync(join(parent, text))
        ? `${join(parent, text)} exists. Choose another name.`
        : undefined),
  );
  const {
    group,
    kind,
    scope = "Namespaced",
    fields = [],
  } = await askResource(TITLE, { kind: defaultKind(name) });
  const list = fields.map((it) => `${it.name}:${it.type}${it.optional ? ":optional" : ""}`).join();
  const folder = empty ?? join(parent, name);
  const flags = Object.entries({ name, group, kind, scope, fields: list }).map(
    ([flag, it]) => `--${flag}=${it}`,
  );
  await window.withProgress({ location: ProgressLocation.Notification, title: `Making ${name}…` }, () =>
    outputOf([...cli, "init", folder, "--yes", ...flags], { cwd: parent, seconds: PATIENCE_SECONDS, signal }),
  );
  if (empty) await window.showTextDocument(Uri.file(join(folder, `src/resources/${kebab(kind)}.ts`)));
  else
    await commands.executeCommand("vscode.openFolder", Uri.file(folder), { forceNewWindow: open.length > 0 });
}

async function askParent(): Promise<string> {
  const title = "The folder in which the project's folder is made";
  const chosen = await window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true });
  return answered(chosen?.[0]).fsPath;
}
