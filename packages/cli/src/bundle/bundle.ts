// One file that holds an operator and all that it needs.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type BuildFailure, type Message } from "esbuild";
import { Failure } from "../failure.ts";
import { packageFolder } from "../project/package.ts";
import { embedFiles } from "./embed.ts";
import { packLibraries } from "./pack.ts";

const MOST_ERRORS = 20;

// CommonJS packages, such as pino and ws, require Node's own modules.
const BANNER =
  'import { createRequire as trimtabCreateRequire } from "node:module";\n' +
  "const require = trimtabCreateRequire(import.meta.url);";

/** Writes the bundle and its source map, and returns the warnings. */
export async function bundle(entry: string, outfile: string): Promise<string[]> {
  const main = join(dirname(entry), "main.ts");
  const run = `import operator from ${JSON.stringify(`./${basename(entry)}`)};\nawait operator.run();\n`;
  const trimtab = trimtabOf(entry);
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
        TRIMTAB_DASHBOARD: JSON.stringify(JSON.stringify(dashboardIn(trimtab))),
      },
      plugins: [packLibraries(trimtab), embedFiles(join(trimtab, "dist", sep))],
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

// The project's own Trimtab, which need not be the one that is running.
function trimtabOf(entry: string): string {
  try {
    return dirname(createRequire(entry).resolve("trimtab/package.json"));
  } catch {
    return packageFolder();
  }
}

function dashboardIn(trimtab: string): Record<string, string> {
  const folder = join(trimtab, "dist/dashboard");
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
