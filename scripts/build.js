// Builds the published package into dist/: our own code bundled, third parties' code left to npm.
// Only the dashboard carries its libraries with it, and so their licences.
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, parse, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { root } from "./workspace.js";

// The name in dist/ of each export of package.json, and its source.
const ENTRIES = {
  index: "@trimtab/core",
  compat: "@trimtab/compat",
  gateway: "@trimtab/gateway",
  kinds: "@trimtab/core/kinds",
  model: "@trimtab/core/model",
  schemas: "@trimtab/core/schemas",
  telemetry: "@trimtab/telemetry",
  testing: "@trimtab/testing",
};

// Likewise for `bin`. Nothing imports a program, so it has no declarations.
const PROGRAMS = { cli: "@trimtab/cli" };

// What the declarations rely on, whatever the user's `lib` and `types` are.
const REFERENCES = '/// <reference lib="esnext.disposable" />\n/// <reference types="node" />\n';

const dist = join(root, "dist");

// Imported, TypeScript's 9 MB would first be searched for the names of its exports.
/** @type {(name: "typescript") => typeof import("typescript")} */
const load = createRequire(import.meta.url);
const ts = load("typescript");

// `--code` is for a quick turn: it replaces the JavaScript in place, and leaves the dashboard and the types.
if (process.argv.includes("--code")) {
  write(await bundleCode());
} else {
  const dashboard = mkdtempSync(join(tmpdir(), "trimtab-dashboard-"));
  try {
    const code = await bundleCode();
    await bundleDashboard(dashboard);
    const declarations = emitDeclarations();
    // Only now, so that a build that fails leaves the last one as it was.
    rmSync(dist, { recursive: true, force: true });
    write([...code, ...declarations]);
    mkdirSync(join(dist, "dashboard"));
    cpSync(dashboard, join(dist, "dashboard"), { recursive: true });
  } finally {
    rmSync(dashboard, { recursive: true, force: true });
  }
}

/** @param {{ path: string, text: string }[]} files */
function write(files) {
  for (const { path, text } of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o777 : 0o666 });
  }
}

async function bundleCode() {
  const { metafile, outputFiles } = await build({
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
    external: Object.keys(manifest.dependencies),
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  const stray = Object.keys(metafile.inputs).find((input) => input.includes("node_modules/"));
  if (stray) throw new Error(`${stray} was bundled. Add its package to the dependencies in package.json.`);
  return outputFiles;
}

/** @param {string} outDir */
async function bundleDashboard(outDir) {
  // Under any other, as a test runner sets, React's development build would be bundled.
  process.env.NODE_ENV = "production";
  const { build: buildPage } = await import("vite");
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
    "@trimtab/plan",
    "@trimtab/protocol",
    "@trimtab/protocol/plan",
    "@trimtab/yaml",
    ...readdirSync(join(root, "packages/core/src/entries")).map(
      (file) => `@trimtab/core/${parse(file).name}`,
    ),
  ].map(sourceOf);
  const program = ts.createProgram(sources, {
    ...options,
    noEmit: false,
    // Checking is the job of `npm run typecheck`, and would make every install slower.
    noCheck: true,
    declaration: true,
    stripInternal: true,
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
    // `export *` leaves the default out.
    const byDefault = out === "compat" ? `export { default } from "${name}";\n` : "";
    emitted.set(path, `${REFERENCES}export * from "${name}";\n${byDefault}`);
    return path;
  });
  // The set grows as it is walked, so only declarations that a user can reach are written.
  const reached = new Set(entries);
  const files = [];
  for (const path of reached) {
    const text = emitted.get(path);
    if (text === undefined) throw new Error(`No declaration was emitted for ${path}.`);
    files.push({ path, text: relink(path, text, (target) => reached.add(target)) });
  }
  return files;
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
