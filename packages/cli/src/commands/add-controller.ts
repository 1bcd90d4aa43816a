import { BUILT_IN_KINDS, planController } from "@trimtab/crd/scaffold";
import type { Command } from "commander";
import { DEFAULT_ENTRY } from "../project/entry.ts";
import { carryOut, readProject } from "../scaffold/carry-out.ts";
import { nameFor } from "../scaffold/questions.ts";

const EXAMPLES = `
Examples:
  trimtab add controller Namespace
  trimtab add controller Website --name dns     a second one, which reports in the condition DnsReady`;

/** `trimtab add controller`. */
export function define(command: Command): void {
  command
    .description("Add a controller of a kind that exists, and wire it into the operator.")
    .argument("<KIND>", "a kind that the project defines, or a built-in one")
    .option("--name <name>", "needed if the kind has a controller already", nameFor("controller"))
    .option("--entry <file>", `the operator's module (default: ${DEFAULT_ENTRY})`)
    .addHelpText("after", EXAMPLES)
    .action(add);
}

function add(kind: string, { name, entry }: { name?: string; entry?: string }): void {
  const project = readProject(entry);
  carryOut(project.folder, () => planController(project, { kind, name, builtIn: BUILT_IN_KINDS }));
}
