import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { readObjects } from "@trimtab/crd/input";
import { describeCount } from "@trimtab/protocol/wording";
import { writeYaml } from "@trimtab/yaml";
import { Option, type Command } from "commander";
import { Failure, UsageError } from "../failure.ts";
import { checkConverted, crdsOf, deployedCrdsOf } from "../project/crds.ts";
import { findEntry } from "../project/entry.ts";
import { evaluate } from "../project/evaluate.ts";
import { loadModule } from "../project/load.ts";
import { operatorsIn, resourcesIn } from "../project/resources.ts";
import { printJson, tell } from "../terminal/output.ts";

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
    .addOption(
      new Option("--json", "print the CRDs, the imports and any error as one line of JSON").conflicts("out"),
    )
    .addHelpText("after", EXAMPLES)
    .action(generate);
}

async function generate(file: string, { out, json }: { out?: string; json?: boolean }): Promise<void> {
  // The file is replaced, so a slip must not be able to name source code.
  if (out !== undefined && !/\.ya?ml$/i.test(out)) {
    throw new UsageError(`--out needs a file whose name ends in .yaml or .yml, and ${out} does not.`);
  }
  const path = findEntry(file);
  if (json) {
    const evaluation = await evaluate(path);
    if (evaluation.error) process.exitCode = 1;
    return printJson(evaluation);
  }
  const crds = crdsIn(await loadModule(path));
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
  tell([`Wrote ${describeCount(crds.length, "CRD")} to ${out}.`]);
}

// What is written here gets applied, so a CRD names its conversion from the start, as in the manifests.
function crdsIn(exports: Record<string, unknown>): ReturnType<typeof crdsOf> {
  const resources = resourcesIn(exports);
  const deployed = operatorsIn(exports).flatMap((operator) => deployedCrdsOf(operator));
  // Someone else's CRD comes back as it was imported.
  const own = crdsOf({ resources: resources.filter(({ managesStatus }) => managesStatus) });
  return crdsOf({ resources }).map((bare) => {
    const isIt = ({ metadata }: typeof bare) => metadata.name === bare.metadata.name;
    const crd = deployed.find(isIt) ?? bare;
    if (own.some(isIt)) checkConverted(crd);
    return crd;
  });
}

function holdsOnlyCrds(path: string): boolean {
  try {
    return readObjects(readFileSync(path)).every(({ value }) => value.kind === "CustomResourceDefinition");
  } catch {
    return false;
  }
}
