// Which gateway a command talks to.
import { GatewayError, type GatewayAddress, type OperatorClient } from "@trimtab/protocol";
import { connect, findGateways, type LocalGateway } from "@trimtab/protocol/node";
import { Option, type Command } from "commander";
import { Failure, UsageError } from "../failure.ts";

/** The options that `addGatewayOptions` adds. */
export interface GatewayOptions {
  readonly operator?: string;
  readonly url?: string;
  readonly token?: string;
}

/** Adds the options that choose a gateway. */
export function addGatewayOptions(command: Command): Command {
  return command
    .optionsGroup("Which operator (by default, the one that runs on this machine):")
    .addOption(new Option("--operator <name>", "one of several local ones, by name or pid").conflicts("url"))
    .option("--url <url>", "a remote gateway's http address")
    .option("--token <token>", "its token (or set TRIMTAB_TOKEN, which ps does not show)");
}

/** Connects, and hangs up when `use` has ended. */
export async function withGateway<T>(
  options: GatewayOptions,
  use: (client: OperatorClient, address: GatewayAddress) => Promise<T>,
): Promise<T> {
  const address = await addressOf(options);
  const client = connect(address);
  try {
    await client.ready();
    return await use(client, address);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw ["address", "invalid"].includes(error.code)
      ? new UsageError(error.message)
      : new Failure(error.message);
  } finally {
    client.close();
  }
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
      "For one in a cluster, run kubectl port-forward, and give --url and --token.",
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
