import { groupOf, planResource } from "@trimtab/crd/scaffold";
import type { Command } from "commander";
import { DEFAULT_ENTRY } from "../project/entry.ts";
import { carryOut, readProject } from "../scaffold/carry-out.ts";
import { addResourceOptions, askResource, nameFor, type ResourceOptions } from "../scaffold/questions.ts";

interface Options extends ResourceOptions {
  readonly entry?: string;
  readonly controller: boolean;
}

const EXAMPLES = `
Examples:
  trimtab add resource Backup --fields schedule:string,keep:integer:optional
  trimtab add resource Region --scope Cluster --group infra.example.com`;

/** `trimtab add resource`. */
export function define(command: Command): void {
  command
    .description("Add a resource with its controller, a sample and a test, and wire them into the operator.")
    .argument("[KIND]", "singular and in CamelCase, such as Backup", nameFor("kind"))
    .addHelpText("after", EXAMPLES)
    .action(add);
  addResourceOptions(command)
    .option("--no-controller", "add only the resource")
    .option("--entry <file>", `the operator's module (default: ${DEFAULT_ENTRY})`);
}

async function add(kind: string | undefined, options: Options): Promise<void> {
  const group = groupOf(readProject(options.entry).sources) ?? "example.com";
  const resource = await askResource({ ...options, kind }, { group });
  // Read again, since files may have been saved while the questions were open.
  const project = readProject(options.entry);
  carryOut(project.folder, () => planResource(project, resource, { controller: options.controller }));
}
