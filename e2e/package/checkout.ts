// These tests install and build, so they work on a copy: the real checkout's dist/ may be in use.
import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll } from "vitest";

const root = join(import.meta.dirname, "../..");

/** The environment of a user's own shell, without what npm, turbo, git and vitest have added for this run. */
export const shellEnv: NodeJS.ProcessEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) =>
        !/^(npm_(package|lifecycle|config_(local_prefix|workspace))|TURBO_|VITEST|GIT_|NODE_ENV$|NODE_PATH$|CI$)/.test(
          name,
        ),
    ),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
  NO_COLOR: "1",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
};

/** The same, for a program that may reach a registry. `npm test` keeps the machine's own authorities from the rest. */
export const onlineEnv: NodeJS.ProcessEnv = {
  NODE_EXTRA_CA_CERTS: process.env.TRIMTAB_REGISTRY_CA_CERTS,
  ...shellEnv,
};

/** Only to end a hang: beside the other suites, an install from git takes many minutes. */
export const SLOW = 1_200_000;

/** Runs a program to its end. */
export function attempt(cwd: string, [command, ...args]: string[], env: NodeJS.ProcessEnv = {}) {
  return new Promise<{ succeeded: boolean; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...onlineEnv, ...env }, maxBuffer: 2 ** 26, timeout: SLOW };
    execFile(command!, args, options, (error, stdout, stderr) => {
      const ending = error?.killed ? `\nIt was stopped after ${SLOW / 1000} s.` : "";
      resolve({ succeeded: !error, stdout, stderr: (stderr || (error?.message ?? "")) + ending });
    });
  });
}

/** Runs a program that must succeed, and returns what it printed. */
export async function run(cwd: string, words: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const { succeeded, stdout, stderr } = await attempt(cwd, words, env);
  if (!succeeded) throw new Error(`${words.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** An empty folder that goes when the file or suite that asked for it ends. */
export function emptyFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "trimtab-package-")));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A new repository with one commit: the working tree as it is now, less what git ignores. */
export async function freshClone(): Promise<string> {
  const clone = emptyFolder();
  const files = await run(root, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(clone, file));
  }
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  await run(clone, ["git", "init"]);
  await run(clone, ["git", "add", "."]);
  await run(clone, ["git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--message", "Copy"]);
  return clone;
}

/** Gives a clone turbo's cache, where it finds this checkout's build if that was made from the same sources. */
export function lendBuilds(clone: string): void {
  const [from, to] = [join(root, ".turbo/cache"), join(clone, ".turbo/cache")];
  mkdirSync(to, { recursive: true });
  for (const file of existsSync(from) ? readdirSync(from) : []) symlinkSync(join(from, file), join(to, file));
}

/** Gives a clone this checkout's packages, so that its `npm install` need not unpack them all again. */
export async function lendPackages(clone: string): Promise<void> {
  const [from, to] = [join(root, "node_modules"), join(clone, "node_modules")];
  const names = readdirSync(from).filter((name) => name === ".bin" || !name.startsWith("."));
  mkdirSync(to);
  // Many times faster than Node's own. The workspaces' links are relative, and so lead into the clone. Hard links
  // are quicker still, to make and to remove, and are safe because npm replaces a package and never edits one.
  const flags = statSync(from).dev === statSync(to).dev ? "-RPl" : "-RP";
  await run(from, ["cp", flags, "--", ...names, to]);
}
