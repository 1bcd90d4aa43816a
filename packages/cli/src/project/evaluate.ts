// Evaluates a module for a program, such as an editor, that wants its failure as data.
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { DefinitionError } from "@trimtab/core";
import type { Evaluation, EvaluationError } from "@trimtab/crd/evaluation";
import type { Crd } from "@trimtab/crd/input";
import { Failure } from "../failure.ts";
import { crdsOf } from "./crds.ts";
import { loadModule } from "./load.ts";
import { packageFolder } from "./package.ts";
import { placesOfStack, syntaxErrorIn } from "./places.ts";
import { resourcesIn } from "./resources.ts";

const LONGEST_MESSAGE = 4000;

const NOT_STARTED = /^The \S+ operator was not started, because the trimtab command is only loading/;

/**
 * Runs a module, which meanwhile can neither write to standard output nor end the process. An operator in one file,
 * which ends by running itself, is no mistake here: it does not start, and its exports are read.
 */
export async function evaluate(path: string): Promise<Evaluation> {
  const imports = new Set<string>();
  const [exit, write] = [process.exit.bind(process), process.stdout.write.bind(process.stdout)];
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.exit = ignoreOrRefuseExit as typeof process.exit;
  const lost = new Promise<never>((_resolve, reject) => {
    process.on("uncaughtException", reject);
    process.once("beforeExit", () => reject(new Error("It awaits something that never settles.")));
  });
  try {
    const exports = await Promise.race([loadModule(path, (file) => imports.add(file)), lost]);
    return { crds: crdsOf({ resources: resourcesIn(exports) }) as Crd[], imports: [...imports] };
  } catch (error) {
    const described = describe(error);
    return {
      crds: [],
      imports: [...imports],
      ...(!NOT_STARTED.test(described.message) && { error: described }),
    };
  } finally {
    process.exit = exit;
    process.stdout.write = write;
  }
}

// An operator's `run()` ends the process when it may not start. That call returns, so the module loads to its end.
function ignoreOrRefuseExit(): void {
  if (callerOf(ignoreOrRefuseExit).startsWith(join(packageFolder(), "dist") + sep)) return;
  throw new Error("It calls process.exit() while it is loaded. Move that to a module such as src/main.ts.");
}

/** The file that has called a function, before any source map. */
function callerOf(callee: () => void): string {
  const usual: unknown = Reflect.get(Error, "prepareStackTrace");
  const holder = { stack: "" };
  try {
    Error.prepareStackTrace = (_error, [site]) => site?.getFileName() ?? "";
    Error.captureStackTrace(holder, callee);
    return holder.stack.startsWith("file:") ? fileURLToPath(holder.stack) : holder.stack;
  } finally {
    Reflect.set(Error, "prepareStackTrace", usual);
  }
}

function describe(thrown: unknown): EvaluationError {
  const error = thrown instanceof Failure && "cause" in thrown ? thrown.cause : thrown;
  const only = (message: string) => ({ message: message.slice(0, LONGEST_MESSAGE), places: [], fields: [] });
  if (error instanceof Failure) return only([error.message, ...error.hints].join("\n"));
  if (!(error instanceof Error)) return only(`It threw ${String(error)}`);
  const syntax = syntaxErrorIn(error.message);
  if (syntax) return { ...only(syntax.message), places: syntax.places };
  return {
    ...only(error.message),
    places: placesOfStack(error.stack ?? ""),
    // By name, since the module may have another copy of Trimtab.
    fields: error.name === "DefinitionError" ? (error as DefinitionError).problems : [],
  };
}
