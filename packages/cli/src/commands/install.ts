import type { Client } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import type { Command } from "commander";
import { checkAgainstCluster } from "../cluster/breaking.ts";
import {
  addClusterOptions,
  type ClusterOptions,
  connectCluster,
  installCrds,
  orFailure,
} from "../cluster/index.ts";
import { crdsOf } from "../project/crds.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadOperator } from "../project/load.ts";
import { print, tell } from "../terminal/output.ts";

interface Options extends ClusterOptions {
  readonly force?: boolean;
}

const EXAMPLES = `
Examples:
  trimtab install
  trimtab install --context staging --force`;

/** `trimtab install`. */
export function define(command: Command): void {
  command
    .description("Apply an operator's CRDs to a cluster, and wait until they are served.")
    .argument("[ENTRY]", `the module whose default export is the operator (default: ${DEFAULT_ENTRY})`)
    .option("--force", "apply a change that would break stored objects or clients")
    .addHelpText("after", EXAMPLES)
    .action(install);
  addClusterOptions(command);
}

async function install(entry: string | undefined, options: Options): Promise<void> {
  const operator = await loadOperator(findEntry(entry));
  const crds = crdsOf(operator);
  if (crds.length === 0)
    return tell([`The ${operator.name} operator has no CRD of its own, so there is nothing to install.`]);

  const client = await connectCluster(options);
  try {
    await installOn(client, operator.name, crds, options);
  } finally {
    client.close();
  }
}

async function installOn(
  client: Client,
  fieldManager: string,
  crds: ReturnType<typeof crdsOf>,
  options: Options,
): Promise<void> {
  tell([`Installing ${crds.length === 1 ? "1 CRD" : `${crds.length} CRDs`}…`]);
  const before = await checkAgainstCluster(client, crds, options);
  await installCrds(client, crds, { fieldManager });
  for (const [index, { metadata }] of crds.entries()) {
    const [old, now] = [before[index], await stored(client, metadata.name)];
    const outcome = !old
      ? "created"
      : old.metadata.generation === now?.metadata.generation
        ? "unchanged"
        : "updated";
    print([[`${metadata.name} ${outcome}`]]);
  }
}

function stored(client: Client, name: string) {
  return orFailure(client.get(CustomResourceDefinition, name));
}
