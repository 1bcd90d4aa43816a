// One file that holds an operator and all that it needs.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { build, type BuildFailure, type Message } from "esbuild";
import { gzipSync } from "fflate";
import { Failure } from "../failure.ts";
import { projectFolderOf } from "../project/entry.ts";
import { packageFolder } from "../project/package.ts";
import { embedFiles } from "./embed.ts";
import { findNative, leaveOut, refuseNative } from "./native.ts";
import { type Package, Packages } from "./packages.ts";
import { makePortable, TARGET } from "./portable.ts";
import type { SourceMap } from "./source-map.ts";

const MOST_ERRORS = 20;

// CommonJS packages, such as pino and ws, require Node's own modules.
const BANNER =
  'import { createRequire as trimtabCreateRequire } from "node:module";\n' +
  "const require = trimtabCreateRequire(import.meta.url);";

/** An operator as one module. No byte of it depends on where or when it was made. */
export interface Bundle {
  readonly code: string;
  /** Its sources are relative to the project's folder. */
  readonly map: SourceMap;
  readonly project: Package;
  /** The project's own files that went into it. */
  readonly sources: readonly string[];
  /** The other packages that gave code to it. */
  readonly packages: readonly Package[];
  readonly warnings: readonly string[];
}

/** Bundles an operator, in memory. */
export async function bundle(given: string): Promise<Bundle> {
  // esbuild tells of real paths.
  const entry = join(realpathSync(dirname(given)), basename(given));
  const packages = new Packages(projectFolderOf(entry));
  const { project } = packages;
  let built = await compile(entry, packages, []);
  let natives = findNative(built.metafile, packages);
  const optional = natives.filter(({ isOptional }) => isOptional).map(({ name }) => name);
  if (optional.length > 0) {
    built = await compile(entry, packages, optional);
    natives = findNative(built.metafile, packages);
  }
  refuseNative(natives);

  const files = Object.values(built.metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([input, { bytesInOutput }]) => bytesInOutput > 0 && !input.endsWith("<stdin>"))
    .map(([input]) => resolve(project.folder, input));
  return {
    ...(await makePortable(built, packages)),
    project,
    sources: files.filter((file) => packages.of(file) === project),
    packages: [...new Set(files.map((file) => packages.of(file)))].filter((one) => one !== project),
    warnings: [
      ...built.warnings.map((warning) => lineOf(warning, project.folder)),
      ...optional.map((name) => `${name} is left out, since it is an optional native module.`),
    ],
  };
}

/** The names and texts of a bundle's two files. `sourceRoot` leads from their folder to the project's. */
export function filesOf({ code, map }: Bundle, name: string, sourceRoot?: string): [string, string][] {
  return [
    [name, `${code}//# sourceMappingURL=${encodeURIComponent(name)}.map\n`],
    [`${name}.map`, JSON.stringify({ ...map, sourceRoot })],
  ];
}

async function compile(entry: string, packages: Packages, optional: readonly string[]) {
  const { folder } = packages.project;
  const main = join(dirname(entry), "main.ts");
  const run = `import operator from ${JSON.stringify(`./${basename(entry)}`)};\nawait operator.run();\n`;
  const dist = join(trimtabOf(entry), "dist", sep);
  try {
    return await build({
      ...(existsSync(main)
        ? { entryPoints: [main] }
        : { stdin: { contents: run, resolveDir: dirname(entry) } }),
      absWorkingDir: folder,
      outfile: "operator.mjs",
      write: false,
      metafile: true,
      bundle: true,
      platform: "node",
      format: "esm",
      target: TARGET,
      sourcemap: "external",
      sourcesContent: false,
      // So that `findNative` gets to name the package.
      loader: { ".node": "binary" },
      banner: { js: BANNER },
      define: {
        __dirname: "import.meta.dirname",
        __filename: "import.meta.filename",
        // A string is put only where it is named, in the gateway. An object would go into every bundle.
        TRIMTAB_DASHBOARD: JSON.stringify(JSON.stringify(dashboardIn(dist))),
      },
      plugins: [leaveOut(optional, packages), embedFiles(dist)],
      logLevel: "silent",
    });
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    const isUninstalled = errors.some(({ text }) => text.startsWith('Could not resolve "trimtab'));
    throw new Failure(
      `${relative(".", entry)} cannot be built.`,
      ...errors.slice(0, MOST_ERRORS).map((message) => lineOf(message, folder)),
      ...(isUninstalled ? ["Run `npm install` in the project first."] : []),
    );
  }
}

// The project's own Trimtab, which need not be the one that is running.
function trimtabOf(entry: string): string {
  try {
    return dirname(createRequire(entry).resolve("trimtab/package.json"));
  } catch {
    return packageFolder();
  }
}

function dashboardIn(dist: string): Record<string, string> {
  const folder = join(dist, "dashboard");
  const items = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const paths = items.filter((item) => item.isFile()).map((item) => join(item.parentPath, item.name));
  return Object.fromEntries(
    paths.sort().map((path) => [
      relative(folder, path).replaceAll(sep, "/"),
      // Node's own gzip gives other bytes on other versions and processors.
      Buffer.from(gzipSync(readFileSync(path), { mtime: 0 })).toString("base64"),
    ]),
  );
}

function lineOf({ location, text }: Message, folder: string): string {
  if (!location || location.file.endsWith("<stdin>")) return text;
  return `${relative(".", resolve(folder, location.file))}:${location.line}:${location.column + 1}: ${text}`;
}
