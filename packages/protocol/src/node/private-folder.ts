// The folder in which local gateways leave their tokens, for this user's eyes alone.
import { randomBytes } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { mkdir, open, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

const LARGEST_FILE = 64 * 1024;

/** The folder of announcements: `TRIMTAB_GATEWAYS`, or `.trimtab/gateways` in the user's home. */
export function gatewaysFolder(): string {
  return process.env.TRIMTAB_GATEWAYS || join(homedir(), ".trimtab", "gateways");
}

/** Makes the folder if it is missing, and checks it. */
export async function makePrivateFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await checkPrivateFolder(folder);
}

/** Rejects if another user could put a file into the folder. */
export async function checkPrivateFolder(folder: string): Promise<void> {
  if (isOurs(await stat(folder), 0o022)) return;
  throw new Error(
    `Other users can write to ${folder}, so it cannot hold gateways' tokens. ` +
      "Make it yours with mode 700, or set TRIMTAB_GATEWAYS to a folder that is.",
  );
}

/** Writes a file that only this user can read. It is renamed into place, so that no reader sees half of it. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomBytes(4).toString("hex")}.new`;
  try {
    await writeFile(draft, text, { mode: 0o600, flag: "wx" });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Rejects for anything but a small file that no other user could have read or written. */
export async function readPrivateFile(path: string): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || !isOurs(stats, 0o077) || stats.size > LARGEST_FILE) {
      throw new Error(`${path} is not a private file.`);
    }
    return await file.readFile("utf8");
  } finally {
    await file.close();
  }
}

/** Windows has no uids or modes, and keeps a user's home private by itself. */
function isOurs({ uid, mode }: Stats, forbidden: number): boolean {
  return !process.getuid || (uid === process.getuid() && (mode & forbidden) === 0);
}
