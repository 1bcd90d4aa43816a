// The commands and flags, as the built `trimtab` tells them.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../workspace.js";

/**
 * The help of a command, and then that of each below it.
 * @param {string[]} words
 * @returns {Promise<{ command: string, help: string }[]>}
 */
export async function readCommands(words = []) {
  const env = { ...process.env, NO_COLOR: "1", FORCE_COLOR: undefined };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [join(root, "dist/cli.js"), ...words, "--help"],
    { env },
  );
  const [, listed = ""] = /^Commands:\n((?: .*\n)+)/m.exec(stdout) ?? [];
  const found = [{ command: ["trimtab", ...words].join(" "), help: stdout.trim() }];
  for (const [, name = ""] of listed.matchAll(/^ {2}([a-z][\w-]*)/gm)) {
    if (name !== "help") found.push(...(await readCommands([...words, name])));
  }
  return found;
}
