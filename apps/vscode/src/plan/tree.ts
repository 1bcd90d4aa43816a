// The Plan view, and what its rows open. It is in the panel, because its rows are sentences.
import { memberName, outlineOf, stepsOf, type Plan, type PlanItem, type Tone } from "@trimtab/protocol/plan";
import { printable } from "@trimtab/protocol/record";
import { describeCount, describeSource } from "@trimtab/protocol/wording";
import {
  commands,
  Disposable,
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
} from "vscode";
import type { TreeDataProvider } from "vscode";
import { findSource } from "../watch/paths.ts";
import { sidesOf } from "../watch/sides.ts";
import { brief } from "../watch/text.ts";

const VIEW = "trimtab.planned";
const SCHEME = "trimtab-plan";
const OPEN_GROUPS = 3;
const ICONS: Partial<Record<Tone, [icon: string, colour: string]>> = {
  bad: ["error", "list.errorForeground"],
  warning: ["warning", "list.warningForeground"],
  good: ["pass", "testing.iconPassed"],
};

interface Row extends PlanItem {
  readonly isOpen?: boolean;
  /** In place of `items`, where there may be thousands. */
  readonly below?: () => readonly Row[];
}

/** Shows one plan at a time. */
export class PlanTree implements TreeDataProvider<Row> {
  readonly #changed = new EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #view = window.createTreeView(VIEW, { treeDataProvider: this });
  readonly #texts = new Map<string, string>();
  readonly #subscriptions = Disposable.from(
    this.#changed,
    this.#view,
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path }) => this.#texts.get(path) ?? "# This plan has been closed.\n",
    }),
  );
  #shown: { plan: Plan; project: string; rows: readonly Row[] } | undefined;

  /** Replaces the plan, and brings the view forward. */
  async show(plan: Plan, project: string): Promise<void> {
    const { title, place, answer, sections } = outlineOf(plan);
    const headings = sections.map(({ title: text, items }): Row => {
      return {
        text,
        isOpen: true,
        items: items.map((item, index) => ({ ...item, isOpen: index < OPEN_GROUPS })),
      };
    });
    this.#shown = { plan, project, rows: [...answer, ...headings] };
    this.#view.message = brief(`${title}, made at ${new Date(plan.time).toLocaleString()}. ${place}.`);
    this.#changed.fire(undefined);
    await commands.executeCommand("setContext", "trimtab.hasPlan", true);
    await commands.executeCommand(`${VIEW}.focus`);
  }

  /** Forgets the plan, and hides the view. */
  async close(): Promise<void> {
    this.#shown = undefined;
    this.#texts.clear();
    this.#changed.fire(undefined);
    await commands.executeCommand("setContext", "trimtab.hasPlan", false);
  }

  getChildren(row?: Row): Row[] {
    if (!row) return [...(this.#shown?.rows ?? [])];
    const { members, example, items = [], below } = row;
    if (!members) return [...(below?.() ?? items)];
    const objects: Row = {
      text:
        members.length === 1 && example
          ? memberName(example)
          : `All ${describeCount(members.length, "object")}`,
      ...(members.length > 1 && {
        below: () =>
          members.map((member) => ({ text: memberName(member.object), below: () => stepsOf(member) })),
      }),
    };
    return [...items, objects];
  }

  getTreeItem(row: Row): TreeItem {
    const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
    const hasChildren = Boolean(row.members ?? row.below ?? row.items?.length);
    const item = new TreeItem(brief(row.text), hasChildren ? (row.isOpen ? Expanded : Collapsed) : None);
    // A string is not read as Markdown.
    item.tooltip = printable(row.text);
    const icon = row.tone && ICONS[row.tone];
    if (icon) item.iconPath = new ThemeIcon(icon[0], new ThemeColor(icon[1]));
    else if (row.write) item.iconPath = new ThemeIcon("diff");
    if (row.source) {
      item.description = brief(describeSource(row.source, this.#shown?.plan.folder));
      item.contextValue = "sourced";
    }
    const written = row.members ? mainWriteOf(row) : row.write && row;
    if (written) item.command = { command: "trimtab.plan.showWrite", title: "Show", arguments: [written] };
    else if (row.source) item.command = { command: "trimtab.plan.goToSource", title: "Go", arguments: [row] };
    return item;
  }

  /** Opens a write in the diff editor. */
  async showWrite({ text, write }: PlanItem): Promise<void> {
    const sides = write && sidesOf(write);
    if (!sides)
      throw new Error(
        "There is no diff: the earlier object was not at hand, or only bookkeeping would change.",
      );
    // VS Code keeps a document's text by its address, so each is used once.
    const folder = `/${this.#shown?.plan.time}/${this.#texts.size}`;
    const uris = sides.map((content, side) => {
      const path = `${folder}/${side === 0 ? "live" : "planned"}.yaml`;
      this.#texts.set(path, content);
      return Uri.from({ scheme: SCHEME, path });
    });
    await commands.executeCommand("vscode.diff", ...uris, brief(`Plan: ${text}`));
  }

  /** Opens the line that makes a write, or at which a handler would wait or fail. */
  async goToSource({ source }: PlanItem): Promise<void> {
    if (!source || !this.#shown) return;
    const folders = [this.#shown.project, ...(workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)];
    const file = findSource(source.file, folders, false);
    if (!file) throw new Error(`${source.file} is no file of this workspace.`);
    const line = Math.max(0, source.line - 1);
    await window.showTextDocument(Uri.file(file), { selection: new Range(line, 0, line, 0) });
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }
}

/** The write that a group is about: one that restarts or deletes, or else the first that is no bookkeeping. */
function mainWriteOf({ items = [] }: PlanItem): PlanItem | undefined {
  const writes = items.filter(({ write, tone }) => write && tone !== "quiet");
  const own = writes.find(({ write }) => write?.call !== "finalizer" && write?.call !== "hold");
  return writes.find(({ tone }) => tone === "warning") ?? own ?? writes[0];
}
