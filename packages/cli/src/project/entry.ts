// Finds the user's modules.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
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
