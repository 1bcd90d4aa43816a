import { describeOperator } from "@trimtab/core/description";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { addClusterOptions, type ClusterOptions, connectCluster, orFailure } from "../cluster/connect.ts";
import { UsageError } from "../failure.ts";
import { migrateCrd } from "../migrate/migration.ts";
import { crdsOf } from "../project/crds.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadOperator } from "../project/load.ts";
import { print, tell } from "../terminal/output.ts";
import { progressOf } from "../terminal/progress.ts";

interface Options extends ClusterOptions {
  readonly crd?: string;
  readonly concurrency: number;
  readonly pageSize: number;
  readonly force?: boolean;
}

const EXAMPLES = `
Examples:
  trimtab migrate
  trimtab migrate --crd websites.example.com --context staging`;

/** `trimtab migrate`. */
export function define(command: Command): void {
  command
    .description("Rewrite stored objects in their CRD's storage version, and then update storedVersions.")
    .argument("[ENTRY]", `the module whose default export is the operator (default: ${DEFAULT_ENTRY})`)
    .option("--crd <name>", "migrate this CRD of the cluster, and load no module")
    .option("--concurrency <number>", "how many objects are rewritten at once", wholeNumber(1, 64), 8)
    .option("--page-size <number>", "how many objects are listed at once", wholeNumber(1, 5000), 200)
    .option("--force", "rewrite though the versions differ and no webhook converts them")
    .addHelpText("after", EXAMPLES)
    .action(migrate);
  addClusterOptions(command);
}

async function migrate(entry: string | undefined, options: Options): Promise<void> {
  const { crd, force = false } = options;
  if (crd === "" || (crd && entry)) throw new UsageError("Name either an ENTRY, or a CRD with --crd.");
  const targets = crd ? [{ name: crd, needsConversion: false }] : await targetsIn(entry);
  if (targets.length === 0)
    return tell(["The operator has no CRD of its own, so there is nothing to migrate."]);
  await using client = await connectCluster(options);
  for (const { name, needsConversion } of targets) {
    const { version, total, rewritten, unchanged, gone } = await orFailure(
      migrateCrd(client, name, {
        ...options,
        needsConversion,
        force,
        onProgress: progressOf(name),
        onRestart: () => tell([`${name} has changed meanwhile. Starting over…`]),
      }),
    );
    const counts = `${rewritten} rewritten, ${unchanged} unchanged, ${gone} deleted meanwhile`;
    print([[`${name} is stored only in ${version}: ${total > 0 ? counts : "nothing to rewrite"}`]]);
  }
}

async function targetsIn(entry: string | undefined): Promise<{ name: string; needsConversion: boolean }[]> {
  const operator = await loadOperator(findEntry(entry));
  const converted = describeOperator(operator).served?.conversions.map(({ name }) => name) ?? [];
  const names = new Set([...crdsOf(operator).map(({ metadata }) => metadata.name), ...converted]);
  return [...names].map((name) => ({ name, needsConversion: converted.includes(name) }));
}
