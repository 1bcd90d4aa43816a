// What the tree holds, and how each node looks. Commands get these nodes as their argument.
import type { AdmissionEntry, ObjectState, RunEntry, WriteSummary } from "@trimtab/protocol";
import { subjectKey } from "@trimtab/protocol/messages";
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
  describeAsOf,
  describeCauses,
  describeCount,
  describeList,
  describeOutcome,
  describePause,
  describeState,
  describeSource,
  describeWriteSummary,
  diagnosisTitle,
  plainLine,
} from "@trimtab/protocol/wording";
import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from "vscode";
import { type Standing, standingOf, STANDINGS } from "./fleet.ts";
import { describeCounts, isLive } from "./health.ts";
import type { Blame, Link } from "./session.ts";
import { brief } from "./text.ts";

/** A row that only tells something. Its children are open at first, and a click goes to its `blame`. */
export interface Note {
  readonly id: string;
  readonly type: "note";
  readonly text: string;
  readonly detail?: string;
  readonly tooltip?: string;
  readonly icon:
    | "error"
    | "warning"
    | "info"
    | "dash"
    | "sync"
    | "target"
    | "go-to-file"
    | "server"
    | "vm-running"
    | "vm-outline";
  readonly blame?: Blame | undefined;
  readonly children?: readonly Note[];
}

/** A row of the tree. Its `type` is its `viewItem` in menus, but a paused object's is `paused`. */
export type Node = { readonly id: string } & (
  | { readonly type: "controller"; readonly controller: ControllerInfo }
  | {
      readonly type: "object";
      readonly state: ObjectState;
      readonly diagnoses?: readonly Diagnosis[] | undefined;
    }
  /** `retries` repeated its failure. */
  | { readonly type: "run"; readonly entry: RunEntry; readonly retries: readonly RunEntry[] }
  /** `index` counts among the writes that the run sent. */
  | { readonly type: "write"; readonly entry: RunEntry; readonly write: WriteSummary; readonly index: number }
  | { readonly type: "webhooks" }
  | { readonly type: "admission"; readonly call: AdmissionEntry }
  | { readonly type: "more"; readonly controller: ControllerInfo; readonly count: number }
  | Note
);

type Look = readonly [icon: string, colour?: string];

/** The icon of each standing. */
export const LOOKS: Record<Standing, Look> = {
  failing: ["error", "testing.iconFailed"],
  waiting: ["clock", "testing.iconQueued"],
  deleting: ["trash"],
  paused: ["debug-pause"],
  starting: ["circle-large-outline"],
  pending: ["history"],
  ready: ["pass", "testing.iconPassed"],
};
const DIAGNOSED: Look = ["warning", "list.warningForeground"];
const NOTES: Partial<Record<Note["icon"], Look>> = { error: LOOKS.failing, warning: DIAGNOSED };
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
const MOST_SENTENCES = 4;
const EFFECTS = { created: "diff-added", updated: "diff-modified", deleted: "diff-removed" };
const { None, Collapsed, Expanded } = TreeItemCollapsibleState;

/** `shop/home`. */
export function nameOf({ object: { namespace, name } }: ObjectState): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** `Ready`, `Paused: mending the disk`, `Being deleted, held by example.com/backup`. */
export function describeStanding(state: ObjectState): string {
  const { paused, pause, last, running, deleting } = state;
  if (deleting) {
    const holders = deleting.finalizers.length > 0 ? `, held by ${describeList(deleting.finalizers)}` : "";
    const failure = last && standingOf(state) === "failing" ? ` · ${describeOutcome(last)}` : "";
    return `Being deleted${holders}${paused ? ` · Paused${describePause(pause)}` : failure}`;
  }
  if (paused) return `Paused${describePause(pause)}`;
  if (awaitsRollout({ paused, last })) return "Pending: it waits its turn in a rollout";
  if (last) return describeOutcome(last);
  return running ? "In its first run" : "Queued for its first run";
}

/** `as of 2 min ago · Ready`. The age comes first, where a narrow view does not cut it off. */
export function withAge({ client }: Link, { asOf }: ObjectState, text: string): string {
  return asOf === undefined ? text : `${describeAsOf(asOf, client.now())} · ${text}`;
}

/** How a node looks. */
export function itemOf(node: Node, link: Link): TreeItem {
  const contextValue = node.type === "object" && node.state.paused ? "paused" : node.type;
  const item = Object.assign(lookOf(node, link), { id: node.id, contextValue });
  // Colour says that something is so now.
  if (isOld(node, link) && item.iconPath instanceof ThemeIcon)
    item.iconPath = new ThemeIcon(item.iconPath.id, new ThemeColor("disabledForeground"));
  return item;
}

function isOld(node: Node, { mirror }: Link): boolean {
  if (node.type === "object") return node.state.asOf !== undefined;
  if (node.type === "run") return mirror.objects.get(subjectKey(node.entry.run))?.asOf !== undefined;
  return (node.type === "controller" || node.type === "admission") && !isLive(mirror);
}

function lookOf(node: Node, link: Link): TreeItem {
  const now = link.client.now();
  switch (node.type) {
    case "controller": {
      const { name, kind } = node.controller;
      const worst = STANDINGS.find((standing) => link.fleet.count(name, standing) > 0) ?? "starting";
      const counts = describeCounts(link, name, now);
      const tooltip = `Controller ${name}, of ${kind.kind} (${kind.apiVersion})\n${counts}`;
      return { ...row(name, counts, LOOKS[worst], tooltip), collapsibleState: Expanded };
    }
    case "object": {
      const { state, diagnoses = [] } = node;
      const standing = standingOf(state);
      const atRest = diagnoses.length > 0 && standing !== "failing" ? DIAGNOSED : LOOKS[standing];
      const look: Look = state.running && state.asOf === undefined ? ["sync~spin"] : atRest;
      return {
        ...row(
          nameOf(state),
          withAge(link, state, [...diagnoses.map(diagnosisTitle), describeStanding(state)].join(" · ")),
          look,
          [
            describeState(state, now),
            ...diagnoses.map(({ message }) => message),
            describeCount(state.runs, "run"),
          ].join("\n"),
        ),
        collapsibleState: Collapsed,
      };
    }
    case "run": {
      const { entry, retries } = node;
      const why = describeCauses(entry.causes, entry.run.object);
      const last = retries.at(-1);
      const again = `${retries.length} ${retries.length === 1 ? "retry" : "retries"}`;
      const tooltip = [
        `Run ${entry.run.id}, for ${describeDelay(entry.duration)}${entry.pod ? `, in Pod ${entry.pod}` : ""}`,
        why,
        describeOutcome(entry),
        last ? `${again} failed in the same way, until ${clockOf(last.started)}` : "",
      ].join("\n");
      const look = OUTCOMES.get(entry.outcome) ?? ["circle-slash"];
      return {
        ...row(clockOf(entry.started) + (last ? ` and ${again}` : ""), why, look, tooltip),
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
    case "note": {
      const { text, detail = "", icon, tooltip = `${text}\n${detail}`, children = [] } = node;
      const command = { title: "Go to Source", command: "trimtab.goToSource", arguments: [node] };
      return {
        ...row(text, detail, NOTES[icon] ?? [icon], tooltip),
        ...(node.blame && { command }),
        collapsibleState: children.length > 0 ? Expanded : None,
      };
    }
  }
}

/** A text as rows, one for each sentence, since a row does not wrap. Each has the whole of it as its tooltip. */
export function sentenceRows(id: string, text: string, blame?: Blame): Note[] {
  const sentences = text.split(/(?<=\.)\s+/).filter(Boolean);
  const rest = sentences.splice(MOST_SENTENCES - 1).join(" ");
  return [...sentences, ...(rest ? [rest] : [])].map((sentence, index) => ({
    id: `${id} sentence ${index}`,
    type: "note",
    text: sentence,
    tooltip: text,
    icon: "dash",
    blame,
  }));
}

/** `14:03:59`. */
export function clockOf(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

function row(label: string, description: string, [icon, colour]: Look, tooltip = label): TreeItem {
  return Object.assign(new TreeItem(brief(label)), {
    description: brief(description),
    tooltip: printable(tooltip).trim(),
    iconPath: new ThemeIcon(icon, colour === undefined ? undefined : new ThemeColor(colour)),
  });
}
