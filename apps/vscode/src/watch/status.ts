// The status bar item, and the context keys that menus, welcome views and the walkthrough go by.
import { describeReplica, describeRole } from "@trimtab/protocol/wording";
import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import type { Link, Phase, Session } from "./session.ts";
import { brief, briefAndInert } from "./text.ts";

/** Keeps the status bar and the context keys true. */
export function showStatus(session: Session): Disposable {
  const item = window.createStatusBarItem("trimtab.connection", StatusBarAlignment.Left);
  item.name = "Trimtab";
  item.command = "trimtab.operators.focus";
  let shownPhase: Phase | undefined;
  let sawRun = false;

  const listener = session.onDidChange((keys) => {
    const { phase, live, error } = session;
    if (phase !== shownPhase)
      void commands.executeCommand("setContext", "trimtab.phase", (shownPhase = phase));
    if (!sawRun && [...keys].some((key) => session.link?.mirror.objects.get(key)?.last)) {
      void commands.executeCommand("setContext", "trimtab.sawRun", (sawRun = true));
    }
    // Many people use the extension for YAML alone.
    if (phase === "none" || phase === "off") return item.hide();

    const name = briefAndInert(session.name);
    const failing = live ? failingOf(live) : 0;
    const state = live?.mirror.operator?.state;
    const isStopped = state === "stopping" || state === "stopped";
    const replica = live?.mirror.operator?.replica;
    const role = briefAndInert(describeRole(replica));
    const running =
      replica?.role === "standby"
        ? `$(clock) ${name}: ${role}`
        : `$(${failing > 0 ? "error" : "pass"}) ${name}: ${failing} failing${role && ` (${role})`}`;
    item.text = {
      several: "$(plug) Choose an operator",
      connecting: `$(loading~spin) ${name}: connecting`,
      connected: isStopped ? `$(debug-stop) ${name}: ${state}` : running,
      down: `$(debug-disconnect) ${name}: not reachable`,
      "wrong-token": `$(key) ${name}: wrong token`,
      refused: `$(circle-slash) ${name}: refused`,
    }[phase];
    const about = replica && role ? describeReplica(replica) : "show the operator";
    item.tooltip = brief(`Trimtab: ${error?.message ?? about}`);
    const isBad = failing > 0 || phase === "wrong-token" || phase === "refused";
    item.backgroundColor = isBad ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  });
  return Disposable.from(item, listener);
}

function failingOf({ mirror, fleet }: Link): number {
  return (mirror.operator?.controllers ?? []).reduce(
    (sum, { name }) => sum + fleet.count(name, "failing"),
    0,
  );
}
