// The status bar item, and the context keys that menus and welcome views go by.
import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import { tick } from "../walkthrough.ts";
import { type Summary, summaryOf } from "./health.ts";
import type { Session } from "./session.ts";
import { brief, briefAndInert } from "./text.ts";

const MOST_DETAILS = 6;
const ICONS = { ok: "pass", idle: "clock", warning: "warning", error: "error" };

/** Keeps the status bar and the context keys true. */
export function showStatus(session: Session): Disposable {
  const item = window.createStatusBarItem("trimtab.connection", StatusBarAlignment.Left);
  item.name = "Trimtab";
  item.command = "trimtab.operators.focus";
  const context = new Map<string, unknown>();

  function setContext(key: string, value: unknown) {
    if (context.get(key) !== value) void commands.executeCommand("setContext", key, value);
    context.set(key, value);
  }

  const listener = session.onDidChange((keys) => {
    const { phase, link } = session;
    setContext("trimtab.phase", phase);
    setContext("trimtab.allowsActions", link?.client.allowsActions ?? false);
    if ([...keys].some((key) => link?.mirror.objects.get(key)?.last)) tick("reconcile");
    const status = statusOf(session);
    if (!status) return item.hide();

    const { level, text, details, icon = ICONS[level] } = status;
    item.text = `$(${icon}) ${briefAndInert(link ? `${session.title}: ${text}` : text)}`;
    item.tooltip = `Trimtab: ${details.slice(0, MOST_DETAILS).map(brief).join("\n") || "show the operator"}`;
    const isBad = level === "error" || level === "warning";
    item.backgroundColor = isBad ? new ThemeColor(`statusBarItem.${level}Background`) : undefined;
    item.show();
  });
  return Disposable.from(item, listener);
}

function statusOf({ phase, shown, error }: Session): (Summary & { icon?: string }) | undefined {
  const details = error ? [error.message] : [];
  switch (phase) {
    // Many people use the extension for YAML alone.
    case "none":
    case "off":
      return undefined;
    case "several":
      return { level: "idle", icon: "plug", text: "Choose an operator", details };
    case "connecting":
      return { level: "idle", icon: "loading~spin", text: "connecting", details };
    case "wrong-token":
      return { level: "error", icon: "key", text: "wrong token", details };
    case "refused":
      return { level: "error", icon: "circle-slash", text: "refused", details };
    case "down":
      if (shown?.mirror.outages.some(({ reason }) => reason === "crashed")) return summaryOf(shown);
      return { level: "idle", icon: "debug-disconnect", text: "not reachable", details };
    case "connected":
      return shown && summaryOf(shown);
  }
}
