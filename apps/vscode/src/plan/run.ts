// Asks which cluster is meant, and has the project's own command make the plan.
import { resolve } from "node:path";
import { LARGEST_PLAN_BYTES, loadPlan } from "@trimtab/protocol";
import type { Plan } from "@trimtab/protocol/plan";
import { CancellationError, ProgressLocation, window, workspace } from "vscode";
import { run, type Program } from "../project/child.ts";
import { installedCli, setting } from "../project/cli.ts";
import { chooseOperator, isInside } from "../project/projects.ts";
import { askChoice, askText } from "../project/questions.ts";
import { briefAndInert } from "../watch/text.ts";
import { contextsIn, kubeconfigFiles } from "./contexts.ts";

const TITLE = "Plan Against Cluster";
const PATIENCE_SECONDS = 3600;

/** What to plan. */
export interface Request {
  readonly project: string;
  readonly context: string;
  readonly command: Program;
}

/** Asks for the context, even if there is only one, and for the namespace. */
export async function askRequest(): Promise<Request> {
  const project = await chooseOperator();
  const cli = installedCli(project);
  if (!cli) throw new Error("Trimtab is not installed in this project. Run npm install.");
  const kubeconfig = setting("kubeconfig");
  // The command runs in the project, so that is where a relative path starts.
  const files = kubeconfigFiles(kubeconfig).map((file) => resolve(project, file));
  const choices = contextsIn(files).map(({ name, server = "no server", isCurrent }) => ({
    label: briefAndInert(name),
    description: briefAndInert(isCurrent ? `${server} (current)` : server),
    context: name,
  }));
  if (choices.length === 0) {
    throw new Error(
      `There is no context in ${files.join(" or ")}. Name a kubeconfig in the setting trimtab.kubeconfig.`,
    );
  }
  const { context } = await askChoice(TITLE, "Which cluster? A plan changes nothing in it.", choices);
  const namespace = await askText(
    {
      title: TITLE,
      prompt: `The namespace to plan in ${briefAndInert(context)}, or nothing for all of them.`,
    },
    (text) => (/^[a-z0-9-]{0,63}$/.test(text) ? undefined : "A namespace has at most 63 of a-z, 0-9 and -."),
  );
  const flags = Object.entries({ kubeconfig, context, namespace }).flatMap(([flag, value]) =>
    value ? `--${flag}=${value}` : [],
  );
  return { project, context, command: [...cli, "plan", "--json", ...flags] };
}

/** Saves the project's files and makes the plan, with progress that the user can cancel. */
export async function runPlan({ project, context, command }: Request, replaced: AbortSignal): Promise<Plan> {
  for (const document of workspace.textDocuments) {
    if (!document.isDirty || document.isUntitled || !isInside(project, document.uri.fsPath)) continue;
    if (!(await document.save()))
      throw new Error(`${document.fileName} could not be saved, so nothing was planned.`);
  }
  const title = briefAndInert(`Planning against ${context}`);
  return window.withProgress(
    { location: ProgressLocation.Notification, title, cancellable: true },
    async (progress, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      const signal = AbortSignal.any([replaced, cancelled.signal]);
      try {
        const { code, stdout, stderr } = await run(command, {
          cwd: project,
          seconds: PATIENCE_SECONDS,
          signal,
          mostOutput: LARGEST_PLAN_BYTES,
          onStderr: (text) =>
            progress.report({ message: briefAndInert(text.trim().split("\n").at(-1) ?? "") }),
        });
        // A plan with a refusal in it ends with 1, and is a plan all the same. The operator may have printed before it.
        const line = stdout
          .split("\n")
          .findLast((each) => each.startsWith("{") && each.includes('"trimtab-plan"'));
        if (line) return loadPlan(line);
        const said = stderr
          .split(/^error: /m)
          .at(-1)
          ?.trim();
        throw new Error(said || `trimtab ended with ${code ?? "a signal"}, and said nothing.`);
      } catch (error) {
        if (signal.aborted) throw new CancellationError();
        throw new Error(`No plan was made. ${(error as Error).message}`, { cause: error });
      }
    },
  );
}
