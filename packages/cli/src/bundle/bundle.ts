// One file that holds an operator and all that it needs.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type BuildFailure, type Message, type Plugin } from "esbuild";
import { Failure } from "../failure.ts";
import { packageFolder } from "../project/package.ts";
import { embedFiles } from "./embed.ts";

const MOST_ERRORS = 20;

// CommonJS packages, such as pino and ws, require Node's own modules.
const BANNER =
  'import { createRequire as trimtabCreateRequire } from "node:module";\n' +
  "const require = trimtabCreateRequire(import.meta.url);";

/** Writes the bundle and its source map, and returns the warnings. */
export async function bundle(entry: string, outfile: string): Promise<string[]> {
  const main = join(dirname(entry), "main.ts");
  const run = `import operator from ${JSON.stringify(`./${basename(entry)}`)};\nawait operator.run();\n`;
  const dist = join(trimtabOf(entry), "dist", sep);
  try {
    const { warnings } = await build({
      ...(existsSync(main)
        ? { entryPoints: [main] }
        : { stdin: { contents: run, resolveDir: dirname(entry) } }),
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20.19",
      sourcemap: true,
      // Node keeps the text in memory, at two bytes a character if any comment in any library is not Latin-1.
      minifyWhitespace: true,
      lineLimit: 120,
      // Only lines are looked up, and with --enable-source-maps the whole map stays in memory.
      sourcesContent: false,
      banner: { js: BANNER },
      define: {
        __dirname: "import.meta.dirname",
        __filename: "import.meta.filename",
        // A string is put only where it is named, in the gateway. An object would go into every bundle.
        TRIMTAB_DASHBOARD: JSON.stringify(JSON.stringify(dashboardIn(dist))),
      },
      plugins: [onlyKubeConfig(dist), embedFiles(dist)],
      logLevel: "silent",
    });
    return warnings.map(lineOf);
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    const isUninstalled = errors.some(({ text }) => text.startsWith('Could not resolve "trimtab'));
    throw new Failure(
      `${relative(".", entry)} cannot be built.`,
      ...errors.slice(0, MOST_ERRORS).map(lineOf),
      ...(isUninstalled ? ["Run `npm install` in the project first."] : []),
    );
  }
}

// Trimtab loads client-node on demand for its KubeConfig alone. Its index would bring every generated API along.
function onlyKubeConfig(dist: string): Plugin {
  return {
    name: "only-kubeconfig",
    setup(plugin) {
      plugin.onResolve({ filter: /^@kubernetes\/client-node$/ }, ({ path, kind, importer, resolveDir }) =>
        kind === "dynamic-import" && importer.startsWith(dist)
          ? plugin.resolve(`${path}/dist/config.js`, { kind, resolveDir })
          : undefined,
      );
    },
  };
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
    paths
      .sort()
      .map((path) => [
        relative(folder, path).replaceAll(sep, "/"),
        gzipSync(readFileSync(path)).toString("base64"),
      ]),
  );
}

function lineOf({ location, text }: Message): string {
  if (!location || location.file.endsWith("<stdin>")) return text;
  return `${relative(".", location.file)}:${location.line}:${location.column + 1}: ${text}`;
}
