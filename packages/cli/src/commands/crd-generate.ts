import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { DefinitionError, type Kind, type Operator, type Resource } from "@trimtab/core";
import { isResource, onePerCrd } from "@trimtab/core/internal";
import { readObjects } from "@trimtab/crd/input";
import { writeYaml } from "@trimtab/yaml";
import type { Command } from "commander";
import { Failure, UsageError } from "../failure.ts";
import { crdsOf } from "../project/crds.ts";
import { findEntry } from "../project/entry.ts";
import { loadModule } from "../project/load.ts";
import { tell } from "../terminal/output.ts";

const EXAMPLES = `
Examples:
  trimtab crd generate src/website.ts | kubectl apply --server-side -f -
  trimtab crd generate src/operator.ts --out config/crds.yaml`;

/** `trimtab crd generate`. */
export function define(command: Command): void {
  command
    .description("Write the CRD of each resource that a module exports, and of its operator's resources.")
    .argument("<FILE>", "a TypeScript or JavaScript module, which is run")
    .option("--out <file>", "write this .yaml file, or replace its CRDs, in place of standard output")
    .addHelpText("after", EXAMPLES)
    .action(generate);
}

async function generate(file: string, { out }: { out?: string }): Promise<void> {
  // The file is replaced, so a slip must not be able to name source code.
  if (out !== undefined && !/\.ya?ml$/i.test(out)) {
    throw new UsageError(`--out needs a file whose name ends in .yaml or .yml, and ${out} does not.`);
  }
  const path = findEntry(file);
  const crds = crdsOf({ resources: resourcesIn(await loadModule(path)) });
  if (crds.length === 0) {
    throw new Failure(
      `${relative(".", path)} exports no resource.`,
      "Export what defineResource returns, or by default an operator that reconciles it.",
    );
  }

  const text = writeYaml(crds);
  if (out === undefined) return void process.stdout.write(text);
  if (existsSync(out) && !holdsOnlyCrds(out)) {
    throw new Failure(
      `${out} holds something other than CRDs, so it was not replaced. Choose another name, or delete it.`,
    );
  }
  try {
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(out, text);
  } catch (error) {
    throw new Failure(`Cannot write ${out}: ${(error as Error).message}`);
  }
  tell([`Wrote ${crds.length === 1 ? "1 CRD" : `${crds.length} CRDs`} to ${out}.`]);
}

function holdsOnlyCrds(path: string): boolean {
  try {
    return readObjects(readFileSync(path)).every(({ value }) => value.kind === "CustomResourceDefinition");
  } catch {
    return false;
  }
}

function resourcesIn(exports: Record<string, unknown>): Resource[] {
  const objects = (module: object) =>
    Object.values(module).filter((value): value is object => typeof value === "object" && value !== null);
  // In a folder that is not `"type": "module"`, the exports arrive as members of the default one.
  const values = objects(exports).flatMap((value) => ("__esModule" in value ? objects(value) : [value]));
  const resources = values.flatMap((value) =>
    "~options" in value ? (value as Operator).resources : [value as Kind].filter(isResource),
  );
  try {
    return onePerCrd(resources);
  } catch (error) {
    if (!(error instanceof DefinitionError)) throw error;
    const [first = "", ...rest] = error.message.split("\n");
    throw new Failure(first, ...rest);
  }
}
