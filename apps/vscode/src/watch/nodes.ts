// What the tree holds, and how each node looks. Commands get these nodes as their argument.
import type { AdmissionEntry, ObjectState, RunEntry, WriteSummary } from "@trimtab/protocol";
import {
  type AdmissionRecord,
  type ControllerInfo,
  describeDelay,
  describeObject,
  type Diagnosis,
  printable,
  type RunOutcome,
} from "@trimtab/protocol/record";
import {
  admissionLines,
  awaitsRollout,
  describeCauses,
  describeCount,
  describeOutcome,
  describePause,
  describeState,
  describeSource,
  describeWriteSummary,
  diagnosisTitle,
  plainLine,
} from "@trimtab/protocol/wording";
import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from "vscode";
import { type Fleet, type Standing, standingOf, STANDINGS } from "./fleet.ts";
import { brief } from "./text.ts";

/** A row of the tree. Its `type` is its `viewItem` in menus, but a paused object's is `paused`. */
export type Node = { readonly id: string } & (
  | { readonly type: "controller"; readonly controller: ControllerInfo }
  | {
      readonly type: "object";
      readonly state: ObjectState;
      readonly diagnoses?: readonly Diagnosis[] | undefined;
    }
  | { readonly type: "run"; readonly entry: RunEntry }
  /** `index` counts among the writes that the run sent. */
  | { readonly type: "write"; readonly entry: RunEntry; readonly write: WriteSummary; readonly index: number }
  | { readonly type: "webhooks" }
  | { readonly type: "admission"; readonly call: AdmissionEntry }
  | { readonly type: "more"; readonly controller: ControllerInfo; readonly count: number }
  | {
      readonly type: "note";
      readonly text: string;
      readonly detail?: string;
      readonly icon: "warning" | "info" | "dash" | "sync";
    }
);

type Look = readonly [icon: string, colour?: string];

/** The icon of each standing. */
export const LOOKS: Record<Standing, Look> = {
  failing: ["error", "testing.iconFailed"],
  waiting: ["clock", "testing.iconQueued"],
  paused: ["debug-pause"],
  starting: ["circle-large-outline"],
  pending: ["history"],
  ready: ["pass", "testing.iconPassed"],
};
const DIAGNOSED: Look = ["warning", "list.warningForeground"];
const OUTCOMES = new Map<RunOutcome, Look>([
  ["ready", LOOKS.ready],
  ["finalized", LOOKS.ready],
  ["waiting", LOOKS.waiting],
  ["failed", LOOKS.failing],
  ["stalled", LOOKS.failing],
]);
const VERDICTS = new Map<AdmissionRecord["verdict"], Look>([
  ["allowed", LOOKS.ready],
  ["mutated", ["edit", "testing.iconPassed"]],
  ["denied", ["circle-slash", "testing.iconQueued"]],
  ["failed", LOOKS.failing],
]);
const EFFECTS = { created: "diff-added", updated: "diff-modified", deleted: "diff-removed" };
const { None, Collapsed, Expanded } = TreeItemCollapsibleState;

/** `shop/home`. */
export function nameOf({ object: { namespace, name } }: ObjectState): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** `Ready`, `Paused: mending the disk`. */
export function describeStanding({ paused, pause, last }: ObjectState): string {
  if (paused) return `Paused${describePause(pause)}`;
  if (awaitsRollout({ paused, last })) return "Pending: it waits its turn in a rollout";
  return last ? describeOutcome(last) : "In its first run";
}

/** How a node looks. */
export function itemOf(node: Node, fleet: Fleet): TreeItem {
  const contextValue = node.type === "object" && node.state.paused ? "paused" : node.type;
  return Object.assign(lookOf(node, fleet), { id: node.id, contextValue });
}

function lookOf(node: Node, fleet: Fleet): TreeItem {
  switch (node.type) {
    case "controller": {
      const { name, kind } = node.controller;
      const worst = STANDINGS.find((standing) => fleet.count(name, standing) > 0) ?? "starting";
      const tooltip = `Controller ${name}, of ${kind.kind} (${kind.apiVersion})`;
      return { ...row(name, fleet.describe(name), LOOKS[worst], tooltip), collapsibleState: Expanded };
    }
    case "object": {
      const { state, diagnoses = [] } = node;
      const standing = standingOf(state);
      const atRest = diagnoses.length > 0 && standing !== "failing" ? DIAGNOSED : LOOKS[standing];
      const look: Look = state.running ? ["sync~spin"] : atRest;
      return {
        ...row(
          nameOf(state),
          [...diagnoses.map(diagnosisTitle), describeStanding(state)].join(" · "),
          look,
          [
            describeState(state),
            ...diagnoses.map(({ message }) => message),
            describeCount(state.runs, "run"),
          ].join("\n"),
        ),
        collapsibleState: Collapsed,
      };
    }
    case "run": {
      const { entry } = node;
      const why = describeCauses(entry.causes, entry.run.object);
      const tooltip = `Run ${entry.run.id}, for ${describeDelay(entry.duration)}\n${why}\n${describeOutcome(entry)}`;
      return {
        ...row(clockOf(entry.started), why, OUTCOMES.get(entry.outcome) ?? ["circle-slash"], tooltip),
        collapsibleState: entry.writes.length > 0 ? Collapsed : None,
      };
    }
    case "write": {
      const { write, entry } = node;
      const words = describeWriteSummary(write, entry.run.object.namespace);
      const isPodCall = write.verb === "exec" || write.verb === "portForward";
      if (!write.effect && !isPodCall) return row(words, "", ["warning"]);
      const command = { title: "Show Write", command: "trimtab.showWrite", arguments: [node] };
      const icon = write.effect
        ? EFFECTS[write.effect]
        : write.outcome === "written"
          ? "terminal"
          : "warning";
      return { ...row(words, "", [icon ?? "diff"]), command };
    }
    case "webhooks":
      return { ...row("Webhooks", "recent admissions", ["shield"]), collapsibleState: Expanded };
    case "admission": {
      const { admission, time } = node.call;
      const [verdict = "", ...details] = admissionLines(admission, describeSource).map(plainLine);
      const label = `${clockOf(time)} ${describeObject(admission.object)}`;
      const look = VERDICTS.get(admission.verdict) ?? ["question"];
      const command = { title: "Go to Source", command: "trimtab.goToSource", arguments: [node] };
      return {
        ...row(label, verdict, look, [label, verdict, ...details].join("\n")),
        ...(admission.source && { command }),
        collapsibleState: details.length > 0 ? Collapsed : None,
      };
    }
    case "more": {
      const command = { title: "Find Object", command: "trimtab.findObject", arguments: [node] };
      return { ...row(`${node.count} more`, "Find an object…", ["search"]), command };
    }
    case "note":
      return row(node.text, node.detail ?? "", [node.icon], `${node.text}\n${node.detail ?? ""}`);
  }
}

function clockOf(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

function row(label: string, description: string, [icon, colour]: Look, tooltip = label): TreeItem {
  return Object.assign(new TreeItem(brief(label)), {
    description: brief(description),
    tooltip: printable(tooltip).trim(),
    iconPath: new ThemeIcon(icon, colour === undefined ? undefined : new ThemeColor(colour)),
  });
}
