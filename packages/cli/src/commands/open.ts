import type { OperatorClient } from "@trimtab/protocol";
import { dashboardAddress, objectView, runView } from "@trimtab/protocol/links";
import type { Command } from "commander";
import { canOpenBrowser, openBrowser } from "../dashboard/browser.ts";
import { serveSaved } from "../dashboard/serve-saved.ts";
import { Failure } from "../failure.ts";
import { isFileName, readSavedFile } from "../files/record.ts";
import { locate, stateOf, type Wanted } from "../operator/locate.ts";
import { addGatewayOptions, withGateway, type GatewayOptions } from "../operator/reach.ts";
import { parseSpelling } from "../operator/spelling.ts";
import { print, tell } from "../terminal/output.ts";

interface Options extends GatewayOptions {
  readonly namespace?: string;
  readonly browser: boolean;
}

const EXAMPLES = `
Examples:
  trimtab open
  trimtab open website/hello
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
  const address = await withGateway(options, async (client, gateway) => {
    if (!spelling) return dashboardAddress(gateway);
    const { kind, name } = spelling;
    const view =
      name === undefined
        ? await findRun(client, kind)
        : await findObject(client, { kind, name, namespace: options.namespace });
    return dashboardAddress(gateway, view);
  });
  await show(address, options);
}

async function openFile(path: string, options: Options): Promise<void> {
  const { server, view, what } = await serveSaved(await readSavedFile(path));
  const interrupted = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  await show(dashboardAddress(server, view), options);
  tell([`Serving ${what} until Ctrl-C.`]);
  await interrupted;
  await server.close();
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
