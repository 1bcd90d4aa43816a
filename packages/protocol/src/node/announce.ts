// A local gateway leaves a file that says where it is. The file holds the token and chooses where a token is sent,
// so it counts only if no other user could have read or written it.
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import {
  checkPrivateFolder,
  gatewaysFolder,
  makePrivateFolder,
  readPrivateFile,
  writePrivateFile,
} from "./private-folder.ts";

/** A gateway on this machine. */
export interface LocalGateway {
  /** The operator's name. */
  readonly operator: string;
  readonly url: string;
  readonly token: string;
  readonly pid: number;
  /** The working directory of its process. */
  readonly cwd: string;
  readonly started: number;
}

const FILE_NAME = /^\d+-[0-9a-f]+\.json$/;

/** Announces a gateway of this process, until the function that it returns is called or the process exits. */
export async function announceGateway(
  gateway: Pick<LocalGateway, "operator" | "url" | "token">,
  folder = gatewaysFolder(),
): Promise<() => void> {
  await makePrivateFolder(folder);
  const path = join(folder, `${process.pid}-${randomBytes(4).toString("hex")}.json`);
  const content: LocalGateway = { ...gateway, pid: process.pid, cwd: process.cwd(), started: Date.now() };
  await writePrivateFile(path, JSON.stringify(content));
  const withdraw = () => {
    process.off("exit", withdraw);
    rmSync(path, { force: true });
  };
  process.on("exit", withdraw);
  return withdraw;
}

/** This user's running gateways, newest first. It deletes the files of processes that have died. */
export async function findGateways(folder = gatewaysFolder()): Promise<LocalGateway[]> {
  let names: string[];
  try {
    await checkPrivateFolder(folder);
    names = await readdir(folder);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
  const found: LocalGateway[] = [];
  for (const name of names.filter((name) => FILE_NAME.test(name))) {
    const path = join(folder, name);
    // It may be withdrawn as we read, and one bad file must not hide the others.
    const gateway = await readAnnouncement(path).catch(() => undefined);
    if (!gateway) continue;
    if (isAlive(gateway.pid)) found.push(gateway);
    else await rm(path, { force: true });
  }
  return found.sort((a, b) => b.started - a.started);
}

async function readAnnouncement(path: string): Promise<LocalGateway | undefined> {
  const { operator, url, token, pid, cwd, started } = JSON.parse(await readPrivateFile(path)) as LocalGateway;
  const whole = [operator, url, token, cwd].every((text) => typeof text === "string");
  if (!whole || !Number.isFinite(started) || !Number.isInteger(pid) || pid <= 0) return undefined;
  return { operator, url, token, pid, cwd, started };
}

/** A process that we may not signal is another user's, which has taken a dead gateway's pid. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
