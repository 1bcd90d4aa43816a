// A page cannot read the announcement of a restarted gateway, as the CLI does. So the token stays the same.
import { createHash, randomBytes } from "node:crypto";
import { lstat, lutimes, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { gatewaysFolder, makePrivateFolder, readPrivateFile, writePrivateFile } from "./private-folder.ts";

/** A random token that is in use. */
export interface KeptToken {
  readonly token: string;
  /** Ends this use. The token expires a day after its last one. */
  release(): Promise<void>;
}

const HOUR = 60 * 60_000;
const LIFETIME = 24 * HOUR;
const FILE_NAME = /^[0-9a-f]{32}\.token$/;
const TOKEN = /^[\w-]{32}$/;

/** The token that an operator of this name last had, or a new one. It rejects if the folder cannot hold it. */
export async function keepToken(operator: string, folder = gatewaysFolder()): Promise<KeptToken> {
  await makePrivateFolder(folder);
  await deleteExpired(folder);
  const path = join(folder, `${createHash("sha256").update(operator).digest("hex").slice(0, 32)}.token`);
  const earlier = await readPrivateFile(path).catch(() => "");
  const token = TOKEN.test(earlier) ? earlier : randomBytes(24).toString("base64url");
  await writePrivateFile(path, token);

  // A file that has been deleted stays so: that is how a user gets a new token.
  const markUsed = () => lutimes(path, new Date(), new Date()).catch(() => {});
  const timer = setInterval(() => void markUsed(), HOUR).unref();
  return {
    token,
    release() {
      clearInterval(timer);
      return markUsed();
    },
  };
}

async function deleteExpired(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((name) => FILE_NAME.test(name))) {
    const path = join(folder, name);
    // Another gateway may be deleting it too.
    const stats = await lstat(path).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > LIFETIME) await rm(path, { force: true });
  }
}
