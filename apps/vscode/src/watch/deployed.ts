// Reaches the operator in a context of the kubeconfig. The project's command does the connecting, with the user's own
// rights, and only once the user has picked the context.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { CancellationError, ProgressLocation, window } from "vscode";
import { answered } from "../command.ts";
import { type Context, contextsIn, kubeconfigFiles } from "../plan/contexts.ts";
import type { Program } from "../project/child.ts";
import { installedCli, setting, standaloneCli } from "../project/cli.ts";
import { chooseProject, findProjects } from "../project/projects.ts";
import { type Deployed, type Relay, RelayError, startRelay } from "./relay.ts";
import { workspaceFolders } from "./session.ts";
import { briefAndInert } from "./text.ts";

/** The contexts to offer. It throws if a kubeconfig cannot be read. */
export function listContexts(): Context[] {
  return contextsIn(kubeconfigFiles(setting("kubeconfig")).map(absolute));
}

/** Starts a relay to the operator in a context, and asks which if there are several. `lifetime` ends it. */
export async function reachContext(context: string, lifetime: AbortController): Promise<Relay> {
  const { cli, cwd } = await findCli();
  const kubeconfig = setting("kubeconfig");
  const start = (operator?: Deployed) => {
    const flags = Object.entries({
      kubeconfig: kubeconfig && absolute(kubeconfig),
      context,
      operator: operator?.name,
      "operator-namespace": operator?.namespace,
    }).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
    const title = briefAndInert(`Connecting to ${operator?.name ?? "the operator"} in ${context}`);
    const progress = { location: ProgressLocation.Notification, title, cancellable: true };
    return window.withProgress(progress, (_progress, token) => {
      token.onCancellationRequested(() => lifetime.abort());
      return startRelay([...cli, "open", "--no-browser", ...flags], cwd, lifetime.signal);
    });
  };
  try {
    return await start();
  } catch (error) {
    if (lifetime.signal.aborted) throw new CancellationError();
    if (!(error instanceof RelayError) || error.choices.length === 0) throw error;
    const items = error.choices.map((operator) => ({
      label: briefAndInert(operator.name),
      description: briefAndInert(`in namespace ${operator.namespace}`),
      operator,
    }));
    const title = briefAndInert(`Several operators run in ${context}`);
    const options = { title, matchOnDescription: true, ignoreFocusOut: true };
    return start(answered(await window.showQuickPick(items, options)).operator);
  }
}

/** A project's own command, or the user's where no project has one. */
async function findCli(): Promise<{ cli: Program; cwd: string }> {
  const projects = (await findProjects()).filter(installedCli);
  const cwd = projects.length > 0 ? await chooseProject(projects) : absolute(".");
  return { cli: installedCli(cwd) ?? answered(await standaloneCli()), cwd };
}

function absolute(path: string): string {
  return resolve(workspaceFolders()[0] ?? homedir(), path);
}
