// The set-up that every script shares. It imports only Node's own modules, since it runs before any install.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout's top folder. */
export const root = fileURLToPath(new URL("..", import.meta.url));

const TURBO = join(root, "node_modules/.bin/turbo");

/** @returns {import("node:child_process").CommonSpawnOptions} */
const inCheckout = () => ({
  cwd: root,
  env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" },
  stdio: "inherit",
});

/**
 * Runs a program in the checkout, and tells whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 */
function run(command, args) {
  const { status, error } = spawnSync(command, args, inCheckout());
  if (error) console.error(`Cannot run ${command}: ${error.message}`);
  return status === 0;
}

/**
 * Runs turbo beside whatever else goes on, and tells whether it succeeded.
 * @param {string[]} args
 * @returns {Promise<boolean>}
 */
export function turbo(args) {
  return new Promise((resolve) => {
    spawn(TURBO, args, inCheckout())
      .on("error", (error) => console.error(`Cannot run ${TURBO}: ${error.message}`))
      .on("close", (status) => resolve(status === 0));
  });
}

/** Installs the dependencies, and builds dist/. Tells whether it succeeded. */
export function setUp() {
  return install() && run(TURBO, ["run", "//#build", "--output-logs=errors-only"]);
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
    existsSync(join(root, "node_modules/.bin/turbo")) &&
    statSync(installed).mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs;
  if (!isCurrent) {
    // No dependency needs its install script, and the build follows below.
    const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
    const command = existsSync(installed) ? ["install", "--no-save"] : ["ci"];
    if (!run("npm", [...command, ...flags])) return false;
  }
  return true;
}
