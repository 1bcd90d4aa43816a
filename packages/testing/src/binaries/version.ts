import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findProgram } from "./locate.ts";

/** What is installed unless another version is asked for. */
export const DEFAULT_VERSION = "1.34";
const OLDEST_MINOR = 30;

/** The minor version of Kubernetes that the environment asks for, if any. */
export function wantedVersion({
  TRIMTAB_KUBERNETES_VERSION: version,
}: NodeJS.ProcessEnv): string | undefined {
  if (!version) return undefined;
  if (Number(/^1\.([1-9]\d)$/.exec(version)?.[1]) >= OLDEST_MINOR) return version;
  throw new TypeError(
    `TRIMTAB_KUBERNETES_VERSION is ${JSON.stringify(version)}. ` +
      `Set it to a minor version from 1.${OLDEST_MINOR} on, such as ${DEFAULT_VERSION}.`,
  );
}

/** The folders, less those with an API server of another version. */
export async function withoutOtherVersions(
  folders: readonly string[],
  version: string,
  log: (line: string) => void,
): Promise<string[]> {
  const kept: string[] = [];
  for (const folder of folders) {
    const apiServer = findProgram("kube-apiserver", [folder]);
    const found = apiServer ? await versionOf(apiServer) : version;
    if (found === version) kept.push(folder);
    else
      log(
        `Passing over ${apiServer}: its version is ${found}, and TRIMTAB_KUBERNETES_VERSION is ${version}.`,
      );
  }
  return kept;
}

async function versionOf(apiServer: string): Promise<string> {
  const answer = await promisify(execFile)(apiServer, ["--version"], { timeout: 30_000 }).catch(
    () => undefined,
  );
  return /\bv(\d+\.\d+)\./.exec(answer?.stdout ?? "")?.[1] ?? "unknown";
}
