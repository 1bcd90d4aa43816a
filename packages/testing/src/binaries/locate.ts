import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/** The paths of the programs that make up a control plane. */
export interface Binaries {
  readonly etcd: string;
  readonly apiServer: string;
  readonly kubectl: string;
  /** The envtest release has none. Without it nothing is garbage collected and no workload rolls out. */
  readonly controllerManager?: string;
}

/** The folders on a PATH. */
export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? "").split(delimiter).filter(Boolean);
}

/** The first executable file of this name in the folders. */
export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => resolve(join(folder, name))).find(isExecutable);
}

/**
 * Finds a whole set, given places (each a list of folders) in order of preference. The first place with an
 * API server wins, and the other programs are taken from beside it if possible, so that versions match.
 */
export function locateBinaries(places: readonly (readonly string[])[]): Binaries | undefined {
  for (const place of places) {
    const apiServer = findProgram("kube-apiserver", place);
    if (!apiServer) continue;
    const near = [resolve(apiServer, ".."), ...place];
    const etcd = findProgram("etcd", [...near, ...places.flat()]);
    const kubectl = findProgram("kubectl", [...near, ...places.flat()]);
    const controllerManager = findProgram("kube-controller-manager", near);
    if (etcd && kubectl) return { etcd, apiServer, kubectl, controllerManager };
  }
  return undefined;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
