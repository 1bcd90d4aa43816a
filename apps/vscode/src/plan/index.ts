// "Plan Against Cluster". It runs only when the user asks, and its code is loaded then.
import type { PlanItem } from "@trimtab/protocol/plan";
import type { ExtensionContext } from "vscode";
import { registerCommand } from "../command.ts";
import { requireTrust } from "../project/projects.ts";
import type { PlanTree } from "./tree.ts";

/** Registers the commands. */
export function activatePlan({ subscriptions }: ExtensionContext): void {
  let tree: PlanTree | undefined;
  let running: AbortController | undefined;

  async function plan(): Promise<void> {
    requireTrust();
    const [{ askRequest, runPlan }, { PlanTree }] = await Promise.all([
      import("./run.ts"),
      import("./tree.ts"),
    ]);
    const request = await askRequest();
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    tree ??= new PlanTree();
    // If this plan fails, the last one must not pass for its result.
    await tree.close();
    await tree.show(await runPlan(request, signal), request.project);
  }

  subscriptions.push(
    registerCommand("plan", plan),
    registerCommand("plan.close", async () => tree?.close()),
    registerCommand("plan.showWrite", async (item?: PlanItem) => item && tree?.showWrite(item)),
    registerCommand("plan.goToSource", async (item?: PlanItem) => item && tree?.goToSource(item)),
    { dispose: () => (running?.abort(), tree?.dispose()) },
  );
}
