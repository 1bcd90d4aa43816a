// Builds the published package into dist/: our own code bundled, third parties' code left to npm.
// Only the dashboard carries its libraries with it, and so their licences.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import ts from "typescript";
import { build as buildPage } from "vite";
import { root } from "./workspace.js";

// The name in dist/ of each export of package.json, and its source.
const ENTRIES = {
  index: "@trimtab/core",
  gateway: "@trimtab/gateway",
  kinds: "@trimtab/core/kinds",
  model: "@trimtab/core/model",
  testing: "@trimtab/testing",
};

// Likewise for `bin`. Nothing imports a program, so it has no declarations.
const PROGRAMS = { cli: "@trimtab/cli" };

// What the declarations rely on, whatever the user's `lib` and `types` are.
const REFERENCES = '/// <reference lib="esnext.disposable" />\n/// <reference types="node" />\n';

const dist = join(root, "dist");

// `npx trimtab` in the checkout runs `prepare` each time, and must not pull dist/ from under a running operator.
const { npm_command, npm_lifecycle_event } = process.env;
if (npm_command === "exec" && npm_lifecycle_event === "prepare" && existsSync(join(dist, "cli.js")))
  process.exit();

rmSync(dist, { recursive: true, force: true });
await bundleCode();
await bundleDashboard();
emitDeclarations();

async function bundleCode() {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const { dependencies } = /** @type {{ dependencies: object }} */ (manifest);
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: Object.entries({ ...ENTRIES, ...PROGRAMS }).map(([out, name]) => ({
      out,
      in: sourceOf(name),
    })),
    outdir: dist,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    // One copy of each module, so that `instanceof` holds across the entries.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    sourcemap: true,
    // In Node 20 each `{ ...a, b }` makes a hidden class that only a full collection frees.
    supported: { "object-rest-spread": false },
    external: Object.keys(dependencies),
    metafile: true,
    logLevel: "warning",
  });
  const stray = Object.keys(metafile.inputs).find((input) => input.includes("node_modules/"));
  if (stray) throw new Error(`${stray} was bundled. Add its package to the dependencies in package.json.`);
}

async function bundleDashboard() {
  // Under any other, as a test runner sets, React's development build would be bundled.
  process.env.NODE_ENV = "production";
  const outDir = join(dist, "dashboard");
  const built = await buildPage({
    configFile: join(root, "apps/dashboard/vite.config.ts"),
    logLevel: "warn",
    build: { outDir, emptyOutDir: true, license: { fileName: "LICENSES.md" } },
  });
  // Vite lists the packages that gave code, and not those that gave only a file, as a font's does.
  const packages = [built]
    .flat()
    .flatMap((result) => ("output" in result ? result.output : []))
    .flatMap((file) => (file.type === "asset" ? file.originalFileNames : []))
    .flatMap((source) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(source)?.[0] ?? []);
  for (const folder of new Set(packages)) {
    const licence = readFileSync(resolve(root, "apps/dashboard", folder, "LICENSE"), "utf8");
    appendFileSync(
      join(outDir, "LICENSES.md"),
      `\n## ${folder.replace(/.*node_modules\//, "")}\n\n${licence}`,
    );
  }
}

function emitDeclarations() {
  const config = ts.readConfigFile(join(root, "tsconfig.base.json"), (path) => ts.sys.readFile(path));
  const { options } = ts.parseJsonConfigFileContent(config.config, ts.sys, root);
  // A workspace that is reached only through node_modules counts as a library, and would get no declarations.
  const sources = [
    ...Object.values(ENTRIES),
    "@trimtab/protocol",
    "@trimtab/yaml",
    "@trimtab/core/internal",
  ].map(sourceOf);
  const program = ts.createProgram(sources, {
    ...options,
    noEmit: false,
    // Checking is the job of `npm run typecheck`, and would make every install slower.
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: join(root, "packages"),
    outDir: join(dist, "types"),
  });
  /** @type {Map<string, string>} */
  const emitted = new Map();
  const { diagnostics } = program.emit(undefined, (path, text) => emitted.set(join(path), text));
  if (diagnostics.length > 0) {
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  }

  const entries = Object.entries(ENTRIES).map(([out, name]) => {
    const path = join(dist, `${out}.d.ts`);
    emitted.set(path, `${REFERENCES}export * from "${name}";\n`);
    return path;
  });
  // The set grows as it is walked, so only declarations that a user can reach are written.
  const reached = new Set(entries);
  for (const path of reached) {
    const text = emitted.get(path);
    if (text === undefined) throw new Error(`No declaration was emitted for ${path}.`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      relink(path, text, (target) => reached.add(target)),
    );
  }
}

/**
 * Points a declaration's imports of our own modules at their declarations, as `./name.js`.
 * @param {string} path
 * @param {string} text
 * @param {(target: string) => void} reach
 */
function relink(path, text, reach) {
  for (const { fileName } of ts.preProcessFile(text).importedFiles) {
    if (!fileName.startsWith(".") && !fileName.startsWith("@trimtab/")) continue;
    const module = fileName.startsWith(".")
      ? join(dirname(path), fileName)
      : join(dist, "types", relative(join(root, "packages"), sourceOf(fileName)));
    const stem = module.replace(/\.[jt]s$/, "");
    reach(`${stem}.d.ts`);
    const link = relative(dirname(path), stem).replaceAll("\\", "/");
    const specifier = `${link.startsWith(".") ? "" : "./"}${link}.js`;
    for (const lead of ["from ", "import ", "import("]) {
      text = text.replaceAll(`${lead}"${fileName}"`, `${lead}"${specifier}"`);
    }
  }
  return text;
}

/** @param {string} name */
function sourceOf(name) {
  return fileURLToPath(import.meta.resolve(name));
}
