// Watching a running operator. The socket, the schemas and YAML are loaded once there is one to watch.
import type { ExtensionContext } from "vscode";
import { registerCommand } from "../command.ts";
import { goToSource, openDashboard, pauseObject, reconcileNow, resumeObject } from "./actions.ts";
import { Connector } from "./connector.ts";
import { Diffs } from "./diffs.ts";
import { showFailures } from "./failures.ts";
import { showLenses } from "./lenses.ts";
import type { Node } from "./nodes.ts";
import { liveLink, pickObject, pickRecord, pickScope } from "./pickers.ts";
import { Session } from "./session.ts";
import { showStatus } from "./status.ts";
import { Tail } from "./tail.ts";
import { OperatorTree } from "./tree.ts";

/** Registers the view, the status bar item and the commands, and begins to look for an operator. */
export function activateWatch(context: ExtensionContext): void {
  const session = new Session();
  const connector = new Connector(context, session);
  const tree = new OperatorTree(session);
  const tail = new Tail(session);
  const diffs = new Diffs();
  context.subscriptions.push(connector, tree, tail, diffs, session);
  context.subscriptions.push(showStatus(session), showFailures(session), showLenses(session));

  function register(name: string, run: (node?: Node) => Promise<void>) {
    context.subscriptions.push(registerCommand(name, run));
  }

  register("connect", () => connector.connect());
  register("enterToken", () => connector.enterToken());
  register("disconnect", () => connector.disconnect());
  register("reconcileNow", (node) => reconcileNow(session, node));
  register("pauseObject", (node) => pauseObject(session, node));
  register("resumeObject", (node) => resumeObject(session, node));
  register("openDashboard", (node) => openDashboard(session, node));
  register("goToSource", (node) => goToSource(session, node));
  register("tail", async (node) => tail.show(await pickScope(session, node)));
  register("findObject", async (node) => {
    const controller = node && "controller" in node ? node.controller.name : undefined;
    await tree.reveal(await pickObject(liveLink(session), "Find Object", controller));
  });
  register("showWrite", async (node) => {
    if (node?.type !== "write") return;
    const record = await pickRecord(liveLink(session), "Show Write", node);
    const write = record.writes.filter(({ outcome }) => outcome !== "skipped")[node.index];
    if (write) await diffs.show(record, write);
  });
  register("saveAsTest", async (node) => {
    const link = liveLink(session);
    const record = await pickRecord(link, "Save as Test", node);
    await (await import("./save-test.ts")).saveAsTest(record, link.target);
  });
}
