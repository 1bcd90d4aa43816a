// Ticks the steps of "Your First Operator", however they were done.
import { commands } from "vscode";

const ticked = new Set<string>();

/** Notes that a step was carried out. A command that failed or was dismissed has not done that. */
export function tick(step: "project" | "resource" | "dev" | "reconcile" | "debug"): void {
  if (ticked.has(step)) return;
  ticked.add(step);
  void commands.executeCommand("setContext", `trimtab.done.${step}`, true);
  // VS Code hears a step's completion events only once a walkthrough has been opened in the window. This command
  // stores the tick before that too, and then complains that it does not know the step yet.
  commands
    .executeCommand("welcome.markStepComplete", `trimtab.trimtab#firstReconcile#${step}`)
    .then(undefined, () => undefined);
}
