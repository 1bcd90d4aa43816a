// Which gateway a command talks to.
import { GatewayError, type GatewayAddress, type OperatorClient } from "@trimtab/protocol";
import { connect, findGateways, type LocalGateway } from "@trimtab/protocol/node";
import { describeTrouble } from "@trimtab/protocol/wording";
import { Option, type Command } from "commander";
import type { ClusterOptions } from "../cluster/connect.ts";
import { namespaceName } from "../cluster/namespace-name.ts";
import { Failure, UsageError } from "../failure.ts";
import type { Relay } from "../relay/relay.ts";
import { stateOf } from "./locate.ts";

/** The options that `addGatewayOptions` adds. */
export interface GatewayOptions extends ClusterOptions {
  readonly operator?: string;
  readonly operatorNamespace?: string;
  readonly url?: string;
  readonly token?: string;
}

/** Adds the options that choose an operator. */
export function addGatewayOptions(command: Command): Command {
  const option = (flags: string, description: string) =>
    new Option(flags, description).conflicts(["url", "token"]);
  return command
    .optionsGroup("Which operator (by default, the one that runs on this machine):")
    .addOption(
      option(
        "--context <name>",
        "the one that is deployed in this context of the kubeconfig, with all its replicas",
      ),
    )
    .addOption(option("--kubeconfig <path>", "the kubeconfig, in place of KUBECONFIG or ~/.kube/config"))
    .addOption(option("--operator <name>", "one of several, by name, or on this machine by pid"))
    .addOption(option("--operator-namespace <namespace>", "where its Pods are").argParser(namespaceName))
    .option("--url <url>", "a remote gateway's http address")
    .option("--token <token>", "its token (or set TRIMTAB_TOKEN, which ps does not show)");
}

/** Whether the options choose an operator in a cluster, which is reached through a relay in this process. */
export function isDeployed({ context, kubeconfig }: GatewayOptions): boolean {
  return context !== undefined || kubeconfig !== undefined;
}

/** Connects, and hangs up when `use` has ended. Unless it `waits` for them, it fails if no Pod can be reached. */
export async function withGateway<T>(
  options: GatewayOptions,
  use: (client: OperatorClient, address: GatewayAddress) => Promise<T>,
  { waits = false } = {},
): Promise<T> {
  const relay = await relayOf(options);
  const address = relay ?? (await addressOf(options));
  const client = connect(address);
  try {
    if ((await client.ready()).relay) await checkPods(client, waits);
    return await use(client, address);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw ["address", "invalid"].includes(error.code)
      ? new UsageError(error.message)
      : new Failure(error.message);
  } finally {
    client.close();
    await relay?.close();
  }
}

async function relayOf(options: GatewayOptions): Promise<Relay | undefined> {
  const { operator, operatorNamespace: namespace } = options;
  if (isDeployed(options))
    return (await import("../relay/relay.ts")).startRelay(options, { operator, namespace });
  if (namespace === undefined) return undefined;
  throw new UsageError("--operator-namespace needs --context. An operator on this machine has no namespace.");
}

async function checkPods(client: OperatorClient, waits: boolean): Promise<void> {
  const { replicas, roster } = await stateOf(client, "");
  if (replicas.some(({ link }) => link === "live")) return;
  const refusal = replicas.find(({ error }) => error?.code === "not-allowed")?.error;
  if (refusal) throw refusal;
  if (waits) return;
  throw new Failure(
    `No Pod of the operator ${roster?.operator} can be reached.`,
    ...replicas.map((replica) => `Pod ${replica.pod}: ${describeTrouble(replica)}`),
  );
}

async function addressOf({ url, token, operator }: GatewayOptions): Promise<GatewayAddress | LocalGateway> {
  if (url === undefined) {
    if (token !== undefined) throw new UsageError("--token needs --url. A local operator needs neither.");
    return findLocal(operator);
  }
  // Never a token that was found on this machine: whoever listens at the address would learn it.
  const given = (token ?? process.env.TRIMTAB_TOKEN)?.trim();
  if (!given) throw new UsageError("--url needs the gateway's token. Give --token, or set TRIMTAB_TOKEN.");
  return { url, token: given };
}

async function findLocal(wanted: string | undefined): Promise<LocalGateway> {
  const all = await findGateways().catch((error: Error) => {
    throw new Failure(error.message);
  });
  if (all.length === 0) {
    throw new Failure(
      "No operator with a gateway is running on this machine.",
      'Start yours with `plugins: [gateway()]`, from "trimtab/gateway".',
      "For one in a cluster, give --context.",
    );
  }
  const fitting = all.filter(({ operator, pid }) => [undefined, operator, String(pid)].includes(wanted));
  const [first] = fitting;
  if (!first) throw new Failure(`No local operator is named ${wanted}. These are running:`, ...choices(all));
  if (fitting.length > 1)
    throw new UsageError("Several operators are running. Choose one:", ...choices(fitting));
  return first;
}

function choices(gateways: readonly LocalGateway[]): string[] {
  return gateways.map(({ operator, pid, cwd }) => {
    const hasNamesake = gateways.filter((other) => other.operator === operator).length > 1;
    return `  --operator ${hasNamesake ? pid : operator}   (${hasNamesake ? operator : `pid ${pid}`}, in ${cwd})`;
  });
}
