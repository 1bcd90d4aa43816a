import { diffFiles } from "@trimtab/crd/diff";
import type { Finding } from "@trimtab/crd/finding";
import type { Command } from "commander";
import { readCrds } from "../files/input.ts";
import { reportFindings, unreadable } from "../views/findings.ts";

const EXAMPLES = `
It exits with 1 if a change is breaking.

Examples:
  git show main:crds.yaml | trimtab crd diff - crds.yaml
  kubectl get crd websites.example.com -o yaml | trimtab crd diff - crds.yaml --json`;

/** `trimtab crd diff`. */
export function define(command: Command): void {
  command
    .description("Show what would break stored objects or clients if the new CRDs replaced the old ones.")
    .argument("<OLD>", "the CRDs as they are, in YAML or JSON (- for standard input)")
    .argument("<NEW>", "the CRDs as they will be")
    .option("--json", "print the findings as JSON")
    .addHelpText("after", EXAMPLES)
    .action(diff);
}

async function diff(oldPath: string, newPath: string, { json = false }): Promise<void> {
  let findings: Finding[];
  try {
    findings = diffFiles(await readCrds(oldPath), await readCrds(newPath));
  } catch (error) {
    findings = [unreadable(error)];
  }
  reportFindings(findings, { json, passed: "No breaking changes" });
}
