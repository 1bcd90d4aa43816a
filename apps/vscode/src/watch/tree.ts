// The live tree. Only the rows that changed are redrawn, so that a click does not land on a row being replaced.
import { type AdmissionEntry, type ObjectState, type RunEntry, subjectKey } from "@trimtab/protocol/messages";
import { type ControllerInfo, type Diagnosis, printable } from "@trimtab/protocol/record";
import {
  describeReplica,
  describeRole,
  describeRollout,
  diagnosesByObject,
  diagnosisTitle,
  groupDiagnoses,
} from "@trimtab/protocol/wording";
import { Disposable, EventEmitter, type TreeDataProvider, type TreeItem, window } from "vscode";
import { admissionNode, detailsOf, WEBHOOKS } from "./admissions.ts";
import { Fleet } from "./fleet.ts";
import { itemOf, type Node } from "./nodes.ts";
import type { Link, Session } from "./session.ts";
import { brief } from "./text.ts";

const MOST_OBJECTS = 200;
const MOST_RUNS = 10;
const MOST_NOTES = 10;

interface ObjectNode {
  readonly id: string;
  readonly type: "object";
  state: ObjectState;
  diagnoses?: readonly Diagnosis[] | undefined;
  /** The last answer, and the count of runs that it was asked at. */
  asked?: { readonly at: number; readonly runs: Promise<Node[]> } | undefined;
}

interface Branch {
  readonly node: Node & { type: "controller" };
  /** What its own row and the order of its children were drawn from. */
  outline: string;
  objects: Map<string, ObjectNode>;
}

/** The view of controllers, objects, runs and writes, and of admissions. */
export class OperatorTree implements TreeDataProvider<Node> {
  readonly #changed = new EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #session: Session;
  readonly #view = window.createTreeView("trimtab.operators", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  readonly #subscriptions: Disposable;
  #link: Link | undefined;
  /** The process and its controllers. One on `trimtab/compat` gains them as it runs. */
  #roster = "";
  #outline = "";
  #notes: Node[] = [];
  #branches = new Map<string, Branch>();
  #lastAdmission: AdmissionEntry | undefined;
  /** The object that the user looked for, which is listed whatever its place. */
  #found: string | undefined;

  constructor(session: Session) {
    this.#session = session;
    this.#subscriptions = Disposable.from(
      this.#view,
      this.#changed,
      session.onDidChange((keys) => this.#update(keys)),
    );
  }

  getTreeItem(node: Node): TreeItem {
    return itemOf(node, this.#link?.fleet ?? new Fleet());
  }

  getParent(node: Node): Node | undefined {
    return node.type === "object" ? this.#branches.get(node.state.controller)?.node : undefined;
  }

  getChildren(node?: Node): Node[] | Promise<Node[]> {
    const link = this.#link;
    if (!link) return [];
    if (!node) {
      const controllers = [...this.#branches.values()].map((branch) => branch.node);
      return [...this.#notes, ...controllers, ...(this.#lastAdmission ? [WEBHOOKS] : [])];
    }
    if (node.type === "webhooks") return link.admissions.map(admissionNode);
    if (node.type === "admission") return detailsOf(node.id, node.call);
    if (node.type === "controller") return this.#objectsOf(link, node.controller);
    if (node.type === "object") return runsOf(link, node);
    return node.type === "run" ? writesOf(node.id, node.entry) : [];
  }

  /** Shows an object with its runs. */
  async reveal(state: ObjectState): Promise<void> {
    this.#found = subjectKey(state);
    this.#update(new Set());
    const node = this.#branches.get(state.controller)?.objects.get(this.#found);
    if (node) await this.#view.reveal(node, { expand: true, focus: true });
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #update(keys: ReadonlySet<string>) {
    const { live, name, phase, error } = this.#session;
    this.#view.description = brief(name);
    const operator = live?.mirror.operator;
    const replica = operator?.replica;
    const which = replica && describeRole(replica) ? printable(`${describeReplica(replica)}.`) : "";
    this.#view.message = phase === "refused" ? brief(error?.message ?? "") : which;
    this.#notes = live ? [...notesOf(live), ...rolloutsOf(live)] : [];
    const roster = JSON.stringify([operator?.instance, operator?.controllers.map(({ name }) => name)]);
    const isNew = live !== this.#link || roster !== this.#roster;
    if (isNew) {
      this.#roster = roster;
      this.#link = live;
      this.#branches = new Map(
        operator?.controllers.map((controller) => {
          const node = { id: `controller ${controller.name}`, type: "controller", controller } as const;
          return [controller.name, { node, outline: "", objects: new Map() }];
        }),
      );
    }
    const stale = live
      ? [...this.#branches.values()].flatMap((branch) => this.#list(live, branch, keys))
      : [];
    const [lastAdmission] = live?.admissions ?? [];
    if (lastAdmission !== this.#lastAdmission) stale.push(WEBHOOKS);
    this.#lastAdmission = lastAdmission;
    const outline = JSON.stringify([this.#notes, !lastAdmission]);
    if (isNew || outline !== this.#outline) this.#changed.fire(undefined);
    else if (stale.length > 0) this.#changed.fire(stale);
    this.#outline = outline;
  }

  /** Brings a branch up to date, and gives the nodes to redraw. */
  #list({ fleet, mirror }: Link, branch: Branch, keys: ReadonlySet<string>): Node[] {
    const { name } = branch.node.controller;
    const found = mirror.objects.get(this.#found ?? "");
    const states = [...fleet.first(name, MOST_OBJECTS), ...(found?.controller === name ? [found] : [])];
    const diagnosed = diagnosesByObject(mirror.diagnoses.values());
    branch.objects = new Map(
      states.map((state) => {
        const id = subjectKey(state);
        const node = branch.objects.get(id) ?? ({ id, type: "object" } as const);
        return [id, Object.assign(node, { state, diagnoses: diagnosed.get(id) })];
      }),
    );
    const outline = [fleet.describe(name), ...branch.objects.keys()].join("\n");
    if (outline === branch.outline) return [...branch.objects.values()].filter(({ id }) => keys.has(id));
    branch.outline = outline;
    return [branch.node];
  }

  #objectsOf({ fleet }: Link, controller: ControllerInfo): Node[] {
    const listed = [...(this.#branches.get(controller.name)?.objects.values() ?? [])];
    const count = fleet.count(controller.name) - listed.length;
    return count > 0
      ? [...listed, { id: `more ${controller.name}`, type: "more", controller, count }]
      : listed;
  }
}

/** What is wrong beyond one run. */
function notesOf({ mirror }: Link): Node[] {
  const notes = [
    ...[...mirror.faults].map(([key, { error }]) => ({ id: `fault ${key}`, text: error.message })),
    ...groupDiagnoses(mirror.diagnoses.values()).map(([diagnosis, ...others]) => ({
      id: `diagnosis ${diagnosis.id}`,
      text: diagnosisTitle(diagnosis) + (others.length > 0 ? ` in ${others.length + 1} objects` : ""),
      detail: `${diagnosis.message} ${diagnosis.fix}`,
    })),
  ];
  return notes.slice(0, MOST_NOTES).map((note) => ({ ...note, type: "note", icon: "warning" }));
}

function rolloutsOf({ mirror }: Link): Node[] {
  return [...mirror.rollouts].map(([controller, rollout]) => ({
    id: `rollout ${controller}`,
    type: "note",
    text: `Rollout of ${controller}`,
    detail: describeRollout(rollout),
    icon: "sync",
  }));
}

function runsOf({ client }: Link, node: ObjectNode): Promise<Node[]> {
  const { id, state } = node;
  if (node.asked?.at === state.runs) return node.asked.runs;
  const note = (text: string): Node[] => [{ id: `${id} note`, type: "note", text, icon: "info" }];
  const filter = { controller: state.controller, uid: state.object.uid, types: ["run-ended"] } as const;
  const runs = client.ask("history", { filter, limit: MOST_RUNS }).then(
    ({ entries }) => {
      const ended = entries.filter((entry) => entry.type === "run-ended").reverse();
      if (ended.length === 0)
        return note(state.runs > 0 ? "Its runs are no longer kept" : "No run has ended");
      return ended.map((entry): Node => ({ id: `run ${entry.run.id}`, type: "run", entry }));
    },
    (error: Error) => {
      node.asked = undefined;
      return note(error.message);
    },
  );
  node.asked = { at: state.runs, runs };
  return runs;
}

function writesOf(id: string, entry: RunEntry): Node[] {
  const writes = entry.writes.map((write, index): Node => ({
    id: `${id} ${index}`,
    type: "write",
    entry,
    write,
    index,
  }));
  if (!entry.omittedWrites) return writes;
  const text = `${entry.omittedWrites} more, which the dashboard shows`;
  return [...writes, { id: `${id} note`, type: "note", text, icon: "info" }];
}
