// npm's `prepare`: builds dist/, unless this script has just built it from the same files. npm runs it twice in one
// install, since the examples link to the root, and three times in an install from git.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./workspace.js";

const INPUTS = [
  "package.json",
  "package-lock.json",
  "tsconfig.base.json",
  "scripts",
  "packages",
  "apps/dashboard",
];
const STAMP = join(root, "node_modules/.cache/trimtab/prepared");

// `npx trimtab` in the checkout runs `prepare` each time, and must not pull dist/ from under a running operator.
if (process.env.npm_command === "exec" && existsSync(join(root, "dist/cli.js"))) process.exit();

const inputs = digest(INPUTS);
const state = () => `${inputs} ${digest(["dist"])}`;
if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== state()) {
  await import("./build.js");
  mkdirSync(dirname(STAMP), { recursive: true });
  writeFileSync(STAMP, state());
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesOf))
    hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesOf(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(join(root, path))
    .filter((name) => name !== "node_modules" && !name.startsWith("."))
    .sort()
    .flatMap((name) => filesOf(join(path, name)));
}
