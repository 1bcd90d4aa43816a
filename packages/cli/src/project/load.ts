// Evaluates the user's TypeScript in this process.
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Operator } from "@trimtab/core";
import { isOperator, withoutStarting } from "@trimtab/core/description";
import { Failure } from "../failure.ts";

const MOST_LINES = 30;

/** The exports of a module. `onImport` hears of each of the user's own files that it loads, even if that then fails. */
export async function loadModule(
  path: string,
  onImport?: (file: string) => void,
): Promise<Record<string, unknown>> {
  // tsx maps the stacks of what it compiles only if this is on.
  process.setSourceMapsEnabled(true);
  // The module is about to import the core. Through tsx, which rewrites each file that has an `import()` and
  // makes a source map for it, that takes several times as long.
  await import("@trimtab/core");
  const onUrl = (url: string) => {
    if (url.startsWith("file:") && !url.includes("/node_modules/")) onImport?.(fileURLToPath(url));
  };
  (await import("tsx/esm/api")).register({ onImport: onImport && onUrl });
  try {
    return (await withoutStarting(() => import(pathToFileURL(path).href))) as Record<string, unknown>;
  } catch (error) {
    const hints = linesOf(error).slice(0, MOST_LINES);
    throw Object.assign(new Failure(`${relative(".", path)} cannot be loaded.`, ...hints), { cause: error });
  }
}

/** The operator that a module exports by default. */
export async function loadOperator(path: string, onImport?: (file: string) => void): Promise<Operator> {
  const { default: operator } = await loadModule(path, onImport);
  if (isOperator(operator)) return operator;
  throw new Failure(
    `The default export of ${relative(".", path)} is no operator.`,
    "End it with `export default createOperator({ … })`, and call run() in another file, such as src/main.ts.",
  );
}

// The message, and the frames that are the user's.
function linesOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [`It threw ${String(error)}`];
  // tsx does not say what is wrong with a package.json.
  const [, manifest] = /^Error parsing: (.*package\.json)$/.exec(error.message) ?? [];
  if (manifest) return [faultIn(manifest), "Mend it, and save it as UTF-8 with no byte order mark."];
  const frames = (error.stack ?? "")
    .split("\n")
    .filter((line) => /^\s+at .*[\\/]/.test(line) && !/node_modules|node:/.test(line));
  return [...error.message.split("\n"), ...frames];
}

function faultIn(manifest: string): string {
  const name = relative(".", manifest);
  try {
    JSON.parse(readFileSync(manifest, "utf8"));
    return `${name} changed while it was read.`;
  } catch (error) {
    return `${name} is not valid JSON: ${(error as Error).message}`;
  }
}
