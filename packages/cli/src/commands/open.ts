import type { GatewayAddress, OperatorClient } from "@trimtab/protocol";
import { dashboardAddress, objectView, runView } from "@trimtab/protocol/links";
import { describeCount } from "@trimtab/protocol/wording";
import type { Command } from "commander";
import { canOpenBrowser, openBrowser } from "../dashboard/browser.ts";
import { serveSaved } from "../dashboard/serve-saved.ts";
import { Failure } from "../failure.ts";
import { isFileName, readSavedFile } from "../files/record.ts";
import { locate, stateOf, type Wanted } from "../operator/locate.ts";
import { tellOutages } from "../operator/outages.ts";
import { addGatewayOptions, isDeployed, withGateway, type GatewayOptions } from "../operator/reach.ts";
import { parseSpelling, type Spelling } from "../operator/spelling.ts";
import { print, tell } from "../terminal/output.ts";

interface Options extends GatewayOptions {
  readonly namespace?: string;
  readonly browser: boolean;
}

const EXAMPLES = `
Examples:
  trimtab open
  trimtab open website/hello
  trimtab open --context prod    every replica of a deployed operator
  trimtab open hello.json        a saved record needs no operator
  trimtab open plan.json         nor does the output of trimtab plan --json`;

/** `trimtab open`. */
export function define(command: Command): void {
  command
    .description("Print the dashboard's address, with its token, and on a terminal open it in a browser.")
    .usage("[KIND/NAME | RUN-ID | FILE] [options]")
    .argument("[WHAT]", "an object, a run's id, or a saved record or plan (- for standard input)")
    .argument("[NAME]", "the name, in the form KIND NAME")
    .option("-n, --namespace <namespace>", "needed only if the name is in several")
    .option("--no-browser", "only print the address")
    .addHelpText("after", EXAMPLES)
    .action(open);
  addGatewayOptions(command);
}

async function open(first: string | undefined, second: string | undefined, options: Options): Promise<void> {
  if (first !== undefined && second === undefined && isFileName(first)) return openFile(first, options);
  const spelling = first === undefined ? undefined : parseSpelling(first, second);
  const use = async (client: OperatorClient, gateway: GatewayAddress): Promise<void> => {
    const state = await stateOf(client, "");
    tellOutages(state);
    const view = spelling && (await findView(client, spelling, options.namespace));
    const address = dashboardAddress(gateway, view);
    if (!isDeployed(options)) return show(address, options);
    const { operator, context, pods = [] } = state.roster ?? {};
    // The page has connections of its own.
    client.close();
    await serve(address, `the ${describeCount(pods.length, "Pod")} of ${operator} in ${context}`, options);
  };
  await withGateway(options, use, { waits: !spelling });
}

async function openFile(path: string, options: Options): Promise<void> {
  const { server, view, what } = await serveSaved(await readSavedFile(path));
  await serve(dashboardAddress(server, view), what, options);
  await server.close();
}

async function serve(address: string, what: string, options: Options): Promise<void> {
  const interrupted = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  await show(address, options);
  tell([`Serving ${what} until Ctrl-C.`]);
  await interrupted;
}

function findView(client: OperatorClient, { kind, name }: Spelling, namespace: string | undefined) {
  return name === undefined ? findRun(client, kind) : findObject(client, { kind, name, namespace });
}

async function findRun(client: OperatorClient, id: string): Promise<string> {
  if ((await client.ask("run", { id })).summary) return runView(id);
  throw new Failure(
    `There is no run ${id}, and no file of that name.`,
    "`trimtab logs` shows the ids of runs. For an object, write KIND/NAME, as in website/hello.",
  );
}

async function findObject(client: OperatorClient, wanted: Wanted): Promise<string | undefined> {
  const [found] = await locate(client, await stateOf(client, wanted.name), wanted);
  return found && objectView(found.detail);
}

async function show(address: string, { browser }: Options): Promise<void> {
  print([[address]]);
  if (!browser || !process.stdout.isTTY || !canOpenBrowser()) return;
  await openBrowser(address).catch((error: Error) =>
    tell([`Cannot start a browser (${error.message}). Open the address yourself, or set BROWSER.`]),
  );
}
