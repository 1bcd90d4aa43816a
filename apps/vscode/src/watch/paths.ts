// From a path on the operator's machine to a file of the workspace.
import { realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";

const MOST_STEPS = 64;

/** A path as the workspace names it, if it lies there. A process reports real paths, and a folder may be a link. */
export function inWorkspace(path: string, folders: readonly string[]): string | undefined {
  if (!isAbsolute(path)) return undefined;
  for (const folder of folders) {
    for (const base of [folder, realPath(folder)]) {
      const rest = relative(base, path);
      if (rest.split(sep)[0] !== ".." && !isAbsolute(rest)) return join(folder, rest);
    }
  }
  return undefined;
}

/**
 * The workspace's file for one that an operator named. With `mayHaveMoved`, as into an image, `/app/src/a.ts` also
 * finds `src/a.ts`: by the longest ending that fits, if that has a folder in it and fits only one file.
 */
export function findSource(
  file: string,
  folders: readonly string[],
  mayHaveMoved: boolean,
): string | undefined {
  const exact = inWorkspace(file, folders);
  if (exact !== undefined && isFile(exact)) return exact;
  const steps = file.split(/[\\/]/).filter(Boolean);
  if (!mayHaveMoved || steps.length > MOST_STEPS) return undefined;
  if (steps.includes("..") || steps.includes("node_modules")) return undefined;
  for (let start = 0; start < steps.length - 1; start++) {
    const fitting = new Set(folders.map((folder) => join(folder, ...steps.slice(start))).filter(isFile));
    if (fitting.size > 0) return fitting.size === 1 ? [...fitting][0] : undefined;
  }
  return undefined;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
