// The Trimtab projects of the workspace.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { window, workspace } from "vscode";
import { answered } from "../command.ts";
import { inert } from "../inert.ts";

/** A project's operator, from its folder. */
export const ENTRY = "src/operator.ts";

/** The scheme of the documents that preview a CRD. */
export const PREVIEWS = "trimtab-crd";

const MOST_PACKAGES = 500;

/** Throws unless the workspace's code may be run. */
export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new Error("This runs code, so it needs a trusted workspace. Run Workspaces: Manage Workspace Trust.");
}

/** The folders whose package.json depends on Trimtab, the innermost first. */
export async function findProjects(): Promise<string[]> {
  const files = await workspace.findFiles("**/package.json", "**/node_modules/**", MOST_PACKAGES);
  const folders = await Promise.all(
    files.map(async ({ fsPath }) => ((await dependsOnTrimtab(fsPath)) ? [dirname(fsPath)] : [])),
  );
  return folders.flat().sort((a, b) => b.length - a.length);
}

/** The projects that have an operator, and not only resources. */
export async function findOperators(): Promise<string[]> {
  return (await findProjects()).filter((folder) => existsSync(join(folder, ENTRY)));
}

/** The project of the active file, the only one, or the one that the user picks. */
export async function chooseProject(projects: readonly string[]): Promise<string> {
  const active = window.activeTextEditor?.document.uri.fsPath;
  const own = projects.find((folder) => active !== undefined && isInside(folder, active));
  if (own !== undefined || projects.length < 2) return answered(own ?? projects[0]);
  const items = projects.map((folder) => ({ label: inert(workspace.asRelativePath(folder)), folder }));
  return answered(await window.showQuickPick(items, { title: "Which project?" })).folder;
}

/** As `chooseProject`, among the projects that have an operator. It throws if there is none. */
export async function chooseOperator(): Promise<string> {
  const projects = await findOperators();
  if (projects.length === 0) {
    throw new Error(
      `No package here depends on trimtab and has a ${ENTRY}. Run Trimtab: New Operator Project.`,
    );
  }
  return chooseProject(projects);
}

/** The workspace's only folder, or the one that the user picks. With none, it throws `advice`. */
export async function chooseFolder(advice: string): Promise<string> {
  const [first, second] = workspace.workspaceFolders ?? [];
  if (!first) throw new Error(advice);
  return (second ? answered(await window.showWorkspaceFolderPick()) : first).uri.fsPath;
}

/** Whether a file is below a folder, and is no dependency. */
export function isInside(folder: string, file: string): boolean {
  const way = relative(folder, file);
  return !isAbsolute(way) && !way.split(sep).some((name) => name === ".." || name === "node_modules");
}

async function dependsOnTrimtab(path: string): Promise<boolean> {
  try {
    const manifest = JSON.parse(await readFile(path, "utf8")) as Record<string, object | undefined>;
    return "trimtab" in { ...manifest.dependencies, ...manifest.devDependencies };
  } catch {
    return false;
  }
}
