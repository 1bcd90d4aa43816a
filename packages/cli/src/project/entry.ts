// Finds the user's modules.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Failure } from "../failure.ts";

/** The module whose default export is the operator, unless another is named. */
export const DEFAULT_ENTRY = "src/operator.ts";

/** The absolute path of a module that was named, or of the default entry. A project's folder stands for its entry. */
export function findEntry(given: string | undefined): string {
  const named = resolve(given ?? ".");
  const path = existsSync(named) && statSync(named).isDirectory() ? resolve(named, DEFAULT_ENTRY) : named;
  if (existsSync(path)) return path;
  if (path === named) throw new Failure(`There is no file ${given}.`);
  throw new Failure(
    `There is no ${DEFAULT_ENTRY} in ${named}.`,
    "Run this in a project's folder, or name the module whose default export is the operator.",
    "`trimtab init DIR` makes a project.",
  );
}

/** The folder of an entry's project: the nearest that has a package.json or holds the entry in its `src`. */
export function projectFolderOf(entry: string): string {
  for (let folder = dirname(entry); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
    if (basename(folder) === "src") return dirname(folder);
  }
  return dirname(entry);
}
