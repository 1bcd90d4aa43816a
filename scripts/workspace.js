// The set-up that every script shares. It imports only Node's own modules, since it runs before any install.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout's top folder. */
export const root = fileURLToPath(new URL("..", import.meta.url));

const TURBO = join(root, "node_modules/.bin/turbo");

/**
 * Runs a program in the checkout, and tells whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 */
function run(command, args) {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
  const { status, error } = spawnSync(command, args, { cwd: root, env, stdio: "inherit" });
  if (error) console.error(`Cannot run ${command}: ${error.message}`);
  return status === 0;
}

/** Installs the dependencies, and builds dist/. Tells whether it succeeded. */
export function setUp() {
  return install() && build();
}

/** Builds dist/, or takes it from turbo's cache. Tells whether it succeeded. */
export function build() {
  return run(TURBO, ["run", "//#build", "--output-logs=errors-only"]);
}

/** Installs the dependencies if they are missing or stale. Tells whether it succeeded. */
export function install() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Trimtab needs Node 20.19 or later, and this is ${process.version}.`);
    return false;
  }
  const installed = join(root, "node_modules/.package-lock.json");
  const isCurrent =
    existsSync(installed) &&
    existsSync(TURBO) &&
    statSync(installed).mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs;
  if (!isCurrent) {
    // No dependency needs its install script, and the build follows below.
    const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
    const command = existsSync(installed) ? ["install", "--no-save"] : ["ci"];
    if (!run("npm", [...command, ...flags])) return false;
  }
  return true;
}

/** The folders of the workspaces that have tests. */
export function findSuites() {
  return (manifestOf(".")?.workspaces ?? [])
    .flatMap((pattern) => {
      const parent = pattern.replace(/\/\*$/, "");
      return parent === pattern
        ? [pattern]
        : readdirSync(join(root, parent)).map((name) => `${parent}/${name}`);
    })
    .filter((folder) => manifestOf(folder)?.scripts?.test);
}

/** @param {string} folder */
function manifestOf(folder) {
  const path = join(root, folder, "package.json");
  /** @type {unknown} */
  const manifest = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
  return /** @type {{ workspaces?: string[], scripts?: { test?: string } } | undefined} */ (manifest);
}
