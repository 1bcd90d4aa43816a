// Finding the outside programs that some tests need.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";

/** A program is missing, and could not be installed. `npm test` then skips the files that need it, by name. */
export class ProgramUnavailableError extends Error {
  override readonly name = "ProgramUnavailableError";
  readonly installCommand: string;

  constructor(message: string, installCommand: string) {
    super(message);
    this.installCommand = installCommand;
  }
}

/** The first of these programs that is on PATH. */
export function findOnPath(names: readonly string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

/** Whether this is a file that can be run. */
export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
