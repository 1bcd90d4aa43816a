// Builds the VS Code extension: `npm run vsix [-- FILE]`. It prints the path of the .vsix.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { install, root } from "./workspace.js";

const LARGEST_BYTES = 3_000_000;

const source = join(root, "apps/vscode");
const target = resolve(process.argv[2] ?? join(root, "trimtab.vsix"));

if (!install()) process.exit(1);
const stage = mkdtempSync(join(tmpdir(), "trimtab-vsix-"));
try {
  writeFileSync(join(stage, "LICENSES.md"), licencesOf(await bundle()));
  writeFileSync(join(stage, "package.json"), JSON.stringify(manifest(), null, 2));
  writeFileSync(join(stage, ".vscodeignore"), "");
  cpSync(join(root, "LICENSE"), join(stage, "LICENSE"));
  for (const name of ["README.md", "assets", "images"].filter((name) => existsSync(join(source, name)))) {
    cpSync(join(source, name), join(stage, name), { recursive: true });
  }
  const { createVSIX } = await import("@vscode/vsce");
  await createVSIX({
    cwd: stage,
    packagePath: target,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
const { size } = statSync(target);
if (size > LARGEST_BYTES) throw new Error(`${target} has ${size} bytes, and may have ${LARGEST_BYTES}.`);
console.log(`Install it with: code --install-extension ${target}`);

/** Gives the files that went into the bundle. */
async function bundle() {
  const { build } = await import("esbuild");
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [join(source, "src/extension.ts")],
    outfile: join(stage, "extension.cjs"),
    bundle: true,
    minify: true,
    keepNames: true,
    format: "cjs",
    platform: "node",
    target: "node20.19",
    // The last two are optional addons of ws.
    external: ["vscode", "bufferutil", "utf-8-validate"],
    metafile: true,
    logLevel: "warning",
  });
  return Object.keys(metafile.inputs);
}

// Each part of the extension declares its commands and views beside its code.
function manifest() {
  const parts = readdirSync(join(source, "src")).map((name) => join(source, "src", name, "manifest.json"));
  const { version } = /** @type {{ version: string }} */ (readJson(join(root, "package.json")));
  return [join(source, "manifest.json"), ...parts.filter(existsSync)]
    .map(readJson)
    .reduce(merge, { version });
}

/**
 * @param {unknown} first
 * @param {unknown} second
 * @returns {unknown}
 */
function merge(first, second) {
  if (Array.isArray(first) && Array.isArray(second))
    return [...new Set(/** @type {unknown[]} */ (first.concat(second)))];
  if (typeof first !== "object" || typeof second !== "object" || !first || !second) return second;
  const merged = new Map(Object.entries(first));
  for (const [name, value] of Object.entries(second)) merged.set(name, merge(merged.get(name), value));
  return Object.fromEntries(merged);
}

/** @param {string[]} inputs */
function licencesOf(inputs) {
  const folders = new Set(
    inputs.flatMap((input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  const sections = [...folders].map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} is bundled, and has no licence file.`);
    return `## ${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(root, folder, file), "utf8")}`;
  });
  return ["# Bundled libraries\n", ...sections].join("\n");
}

/**
 * @param {string} path
 * @returns {unknown}
 */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
