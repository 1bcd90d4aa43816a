// Finds the `trimtab` command.
import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { ConfigurationTarget, window, workspace } from "vscode";
import type { Program } from "./child.ts";

const SCRIPT = "dist/cli.js";

/** One of the user's own settings. Their scope is the machine, so a workspace cannot set them. */
export function setting(name: "path" | "nodePath" | "kubeconfig" | "context"): string | undefined {
  return workspace.getConfiguration("trimtab").get<string>(name) || undefined;
}

/** The command that a project has installed, if it has. */
export function installedCli(folder: string): readonly [node: string, script: string] | undefined {
  const script = join(folder, "node_modules/trimtab", SCRIPT);
  if (existsSync(script)) return [node(), script];
  return dirname(folder) === folder ? undefined : installedCli(dirname(folder));
}

/** A command for where there is no project yet: from the settings, from PATH, or from the user. */
export async function standaloneCli(): Promise<Program | undefined> {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) =>
    // On Windows, npm puts a batch file on PATH, and the package beside it.
    process.platform === "win32" ? join(folder, "node_modules/trimtab") : join(folder, "trimtab"),
  );
  const known = [setting("path") ?? onPath].flat().map(cliAt).find(Boolean);
  if (known) return known;
  const path = await window.showInputBox({
    title: "Where is Trimtab?",
    prompt:
      "A built checkout of Trimtab, its packed .tgz, or the trimtab command. It is kept in your settings.",
    value: setting("path") ?? "",
    ignoreFocusOut: true,
    validateInput: (text) =>
      cliAt(text) ? undefined : `Give the absolute path of a folder with ${SCRIPT}, a .tgz or the command.`,
  });
  if (path === undefined) return undefined;
  await workspace.getConfiguration("trimtab").update("path", path, ConfigurationTarget.Global);
  return cliAt(path);
}

function cliAt(path: string): Program | undefined {
  if (!isAbsolute(path) || !existsSync(path)) return undefined;
  if (statSync(path).isDirectory()) return cliAt(join(path, SCRIPT));
  if (path.endsWith(".tgz")) return ["npm", "exec", "--yes", `--package=${path}`, "--", "trimtab"];
  return path.endsWith(".js") ? [node(), path] : [path];
}

function node(): string {
  return setting("nodePath") ?? "node";
}
