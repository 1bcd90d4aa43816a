import { BUILT_IN_KINDS, planWebhook } from "@trimtab/crd/scaffold";
import type { Command } from "commander";
import { DEFAULT_ENTRY } from "../project/entry.ts";
import { carryOut, readProject, readSamples } from "../scaffold/carry-out.ts";
import { nameFor } from "../scaffold/questions.ts";

const EXAMPLES = `
Examples:
  trimtab add webhook Website
  trimtab add webhook Pod --name images`;

/** `trimtab add webhook`. */
export function define(command: Command): void {
  command
    .description(
      "Add a webhook that validates and mutates a kind, with a test, and wire it into the operator.",
    )
    .argument("<KIND>", "a kind that the project defines, or a built-in one")
    .option("--name <name>", "needed if the kind has a webhook already", nameFor("webhook"))
    .option("--entry <file>", `the operator's module (default: ${DEFAULT_ENTRY})`)
    .addHelpText("after", EXAMPLES)
    .action(add);
}

function add(kind: string, { name, entry }: { name?: string; entry?: string }): void {
  const project = readProject(entry);
  const samples = readSamples(project.folder);
  carryOut(project.folder, () =>
    planWebhook({ ...project, samples }, { kind, name, builtIn: BUILT_IN_KINDS }),
  );
}
