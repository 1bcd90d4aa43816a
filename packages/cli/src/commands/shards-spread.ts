import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { addClusterOptions, type ClusterOptions, openConnection, orFailure } from "../cluster/connect.ts";
import { namespaceName } from "../cluster/namespace-name.ts";
import { UsageError } from "../failure.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadOperator } from "../project/load.ts";
import { shardNames } from "../shards/names.ts";
import { spread, type SpreadOptions } from "../shards/spread.ts";
import { print, tell } from "../terminal/output.ts";
import { progressOf } from "../terminal/progress.ts";

type Options = ClusterOptions & SpreadOptions;

const EXAMPLES = `
Examples:
  trimtab shards spread --dry-run
  trimtab shards spread --shards a,b
  trimtab shards spread --remove b       before b's Deployment is deleted`;

/** `trimtab shards spread`. */
export function define(command: Command): void {
  command
    .description("Label an operator's objects so that each shard has as many, moving as few as possible.")
    .argument("[ENTRY]", `the module whose default export is the operator (default: ${DEFAULT_ENTRY})`)
    .option("--shards <names>", "the shards besides the default one (default: those that run)", shardNames)
    .option("--remove <names>", "shards to empty", shardNames)
    .option("-n, --namespace <name>", "where the operator is deployed (default: NAME-system)", namespaceName)
    .option("--dry-run", "print what would move, and change nothing")
    .option("--force", "move objects to shards that are not running")
    .option("--page-size <number>", "how many objects are listed at once", wholeNumber(1, 5000), 500)
    .addHelpText("after", EXAMPLES)
    .action(run);
  addClusterOptions(command);
}

async function run(entry: string | undefined, options: Options): Promise<void> {
  const both = options.shards?.find((shard) => options.remove?.includes(shard));
  if (both) throw new UsageError(`The shard ${both} is in both --shards and --remove.`);
  const operator = await loadOperator(findEntry(entry));
  if (operator.controllers.length === 0)
    return tell(["The operator has no controller, so there is nothing to spread."]);
  const connection = await openConnection(options);
  await orFailure(spread(connection, operator, options, { print, progressOf })).finally(() =>
    connection.close(),
  );
}
