// Activation only registers things. Each part loads what is heavy when it is first needed.
import type { ExtensionContext } from "vscode";
import { Kinds } from "./kinds.ts";
import { activatePlan } from "./plan/index.ts";
import { activateProjects } from "./project/index.ts";
import { activateWatch } from "./watch/index.ts";
import { activateYaml } from "./yaml/index.ts";

/** Called by VS Code. */
export function activate(context: ExtensionContext): void {
  const kinds = new Kinds();
  context.subscriptions.push(kinds);
  activateYaml(context, kinds);
  activateProjects(context, kinds);
  activateWatch(context);
  activatePlan(context);
}
