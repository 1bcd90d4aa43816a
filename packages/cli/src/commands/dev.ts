import { once } from "node:events";
import { LOG_LEVELS, type LogLevel } from "@trimtab/protocol/record";
import { InvalidArgumentError, Option, type Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { UsageError } from "../failure.ts";
import { findEntry, projectFolderOf } from "../project/entry.ts";

interface Options {
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly webhookUrl?: string;
  readonly port?: number;
  readonly samples: boolean;
  readonly logLevel?: LogLevel;
}

const EXAMPLES = `
Examples:
  trimtab dev
  trimtab dev src/operator.ts --context staging --no-samples
  trimtab dev --context kind-kind --webhook-url https://172.18.0.1:9443`;

/** `trimtab dev`. */
export function define(command: Command): void {
  command
    .description(
      "Run an operator on a local control plane, with its CRDs, its samples and the dashboard, and reload it on each save.",
    )
    .argument("[ENTRY]", "the module whose default export is the operator, or a project's folder")
    .option("--context <name>", "use this context's real cluster, and no local control plane")
    .option("--kubeconfig <file>", "where that context is, if not where kubectl looks")
    .option("--webhook-url <url>", "where that cluster reaches this machine, as https://HOST:PORT", origin)
    .option(
      "--port <number>",
      "the dashboard's port (default: 7420, or any if that is taken)",
      wholeNumber(0, 65_535),
    )
    .option("--no-samples", "do not apply the samples folder")
    .addOption(new Option("--log-level <level>", "the least that is printed").choices(LOG_LEVELS))
    .addHelpText("after", EXAMPLES)
    .action(dev);
}

async function dev(
  given: string | undefined,
  { context, kubeconfig, webhookUrl, port, samples, logLevel }: Options,
): Promise<void> {
  if (context === "" || (kubeconfig !== undefined && context === undefined)) {
    throw new UsageError("A real cluster is used only when its context is named. Add --context NAME.");
  }
  if (webhookUrl !== undefined && context === undefined) {
    throw new UsageError("--webhook-url goes with --context. The local control plane needs no address.");
  }
  const entry = findEntry(given);
  const interrupt = new AbortController();
  const interrupted = once(interrupt.signal, "abort");
  // Not `once`: the terminal and npm each pass on the same Ctrl-C.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());

  const [{ localCluster, namedCluster }, { Session }] = await Promise.all([
    import("../dev/cluster.ts"),
    import("../dev/session.ts"),
  ]);
  try {
    const { signal } = interrupt;
    const cluster = await (context === undefined
      ? localCluster(signal)
      : namedCluster({ context, kubeconfig, webhookUrl }, signal));
    const session = new Session({ entry, root: projectFolderOf(entry), cluster, port, samples, logLevel });
    await session.run(interrupted).finally(() => cluster.close());
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
  }
}

function origin(text: string): string {
  const url = URL.parse(text);
  if (url?.href === `https://${url?.host}/` && url.port !== "0") return url.origin;
  throw new InvalidArgumentError("Write it as https://HOST:PORT, with no path.");
}
