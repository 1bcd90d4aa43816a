import type { Client, Operator } from "@trimtab/core";
import { isOperator } from "@trimtab/core/description";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { describeCount } from "@trimtab/protocol/wording";
import type { Command } from "commander";
import { checkAgainstCluster } from "../cluster/breaking.ts";
import {
  addClusterOptions,
  type ClusterOptions,
  connectCluster,
  locateCluster,
  orFailure,
} from "../cluster/connect.ts";
import { isOperatorConverted, withRegisteredConversion } from "../cluster/conversion.ts";
import { installCrds } from "../cluster/crds.ts";
import { namespaceName } from "../cluster/namespace-name.ts";
import { Failure } from "../failure.ts";
import { checkConverted, crdsOf, deployedCrdsOf } from "../project/crds.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadModule, loadOperator } from "../project/load.ts";
import { resourcesIn } from "../project/resources.ts";
import { print, tell } from "../terminal/output.ts";

type Crd = ReturnType<typeof crdsOf>[number];

interface Options extends ClusterOptions {
  readonly force?: boolean;
  readonly crd?: string;
  readonly namespace?: string;
  readonly where?: boolean;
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
    .option("--crd <name>", "apply only this CRD, which any module may export as ENTRY")
    .option(
      "-n, --namespace <name>",
      "where the operator that converts will run (default: NAME-system)",
      namespaceName,
    )
    .option("--where", "print the cluster that would be used, and apply nothing")
    .addHelpText("after", EXAMPLES)
    .action(install);
  addClusterOptions(command);
}

async function install(entry: string | undefined, options: Options): Promise<void> {
  if (options.where) {
    const { context, server } = await locateCluster(options);
    return print([[context ? `${context}, at ${server}` : server]]);
  }
  const path = findEntry(entry);
  const { operator, crds } = await load(path, options);
  if (crds.length === 0)
    return tell([`The ${operator?.name} operator has no CRD of its own, so there is nothing to install.`]);

  await using client = await connectCluster(options);
  const own = operator ? crdsOf(operator).map(({ metadata }) => metadata.name) : [];
  const whole = await Promise.all(
    crds.map(async (crd) => (own.includes(crd.metadata.name) ? crd : keepConverting(client, crd, options))),
  );
  // A module that is no operator has no name to write under.
  await installOn(client, operator?.name ?? "trimtab", whole, options);
}

async function load(
  path: string,
  { crd: name, namespace }: Options,
): Promise<{ operator?: Operator; crds: Crd[] }> {
  if (name === undefined) {
    const operator = await loadOperator(path);
    return { operator, crds: deployedCrdsOf(operator, namespace) };
  }
  const exports = await loadModule(path);
  const operator = isOperator(exports.default) ? exports.default : undefined;
  const exported = crdsOf({ resources: resourcesIn(exports) });
  const all = [...(operator ? deployedCrdsOf(operator, namespace) : []), ...exported];
  const crd = all.find(({ metadata }) => metadata.name === name);
  if (crd) return { operator, crds: [crd] };
  const names = exported.map(({ metadata }) => metadata.name);
  throw new Failure(`The module exports no CRD named ${name}. It exports ${names.join(", ") || "none"}.`);
}

// Without the operator, there is no telling whether a resource has a `defineConversion`.
async function keepConverting(client: Client, crd: Crd, { force }: Options): Promise<Crd> {
  const live = await stored(client, crd.metadata.name);
  if (!crd.spec.conversion && isOperatorConverted(live)) return withRegisteredConversion(crd, live);
  if (!force) checkConverted(crd);
  return crd;
}

async function installOn(client: Client, fieldManager: string, crds: Crd[], options: Options): Promise<void> {
  tell([`Installing ${describeCount(crds.length, "CRD")}…`]);
  const before = await checkAgainstCluster(client, crds, options);
  await installCrds(client, crds, { fieldManager, force: options.force });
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
