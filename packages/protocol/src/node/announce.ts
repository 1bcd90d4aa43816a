// A local gateway leaves a file that says where it is. The file holds the token and chooses where a token is sent,
// so it counts only if no other user could have read or written it.
import { randomBytes } from "node:crypto";
import { constants, rmSync, type Stats } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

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
const LARGEST_FILE = 64 * 1024;

/** The folder of announcements: `TRIMTAB_GATEWAYS`, or `.trimtab/gateways` in the user's home. */
export function gatewaysFolder(): string {
  return process.env.TRIMTAB_GATEWAYS || join(homedir(), ".trimtab", "gateways");
}

/** Announces a gateway of this process, until the function that it returns is called or the process exits. */
export async function announceGateway(
  gateway: Pick<LocalGateway, "operator" | "url" | "token">,
  folder = gatewaysFolder(),
): Promise<() => void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!isOurs(await stat(folder), 0o022)) throw unsafeFolder(folder);
  const path = join(folder, `${process.pid}-${randomBytes(4).toString("hex")}.json`);
  const content: LocalGateway = { ...gateway, pid: process.pid, cwd: process.cwd(), started: Date.now() };
  // Renamed into place, so that no reader sees half of it.
  await writeFile(`${path}.new`, JSON.stringify(content), { mode: 0o600, flag: "wx" });
  await rename(`${path}.new`, path);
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
    if (!isOurs(await stat(folder), 0o022)) throw unsafeFolder(folder);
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
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || !isOurs(stats, 0o077) || stats.size > LARGEST_FILE) return undefined;
    const value = JSON.parse(await file.readFile("utf8")) as LocalGateway;
    const { operator, url, token, pid, cwd, started } = value;
    const whole = [operator, url, token, cwd].every((text) => typeof text === "string");
    if (!whole || !Number.isFinite(started) || !Number.isInteger(pid) || pid <= 0) return undefined;
    return { operator, url, token, pid, cwd, started };
  } finally {
    await file.close();
  }
}

/** Windows has no uids or modes, and keeps a user's home private by itself. */
function isOurs({ uid, mode }: Stats, forbidden: number): boolean {
  return !process.getuid || (uid === process.getuid() && (mode & forbidden) === 0);
}

/** A process that we may not signal is another user's, which has taken a dead gateway's pid. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function unsafeFolder(folder: string): Error {
  return new Error(
    `Other users can write to ${folder}, so it cannot hold gateways' tokens. ` +
      "Make it yours with mode 700, or set TRIMTAB_GATEWAYS to a folder that is.",
  );
}
