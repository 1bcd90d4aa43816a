// The live tree. Only the rows that changed are redrawn, so that a click does not land on a row being replaced.
import { type AdmissionEntry, type ObjectState, subjectKey } from "@trimtab/protocol/messages";
import { type ControllerInfo, printable } from "@trimtab/protocol/record";
import { describeReplica, describeRole, diagnosesByObject } from "@trimtab/protocol/wording";
import { Disposable, EventEmitter, type TreeDataProvider, TreeItem, window } from "vscode";
import { admissionNode, detailsOf, WEBHOOKS } from "./admissions.ts";
import { describeCounts, isLive } from "./health.ts";
import { itemOf, type Node } from "./nodes.ts";
import { notesOf } from "./notes.ts";
import { ObjectNode } from "./object-node.ts";
import { podsOf } from "./pods.ts";
import { writesOf } from "./runs.ts";
import type { Link, Session } from "./session.ts";
import { brief } from "./text.ts";

const MOST_OBJECTS = 200;
const UNREACHABLE = "The operator cannot be reached. This is what was last known, until it returns.";

interface Branch {
  readonly node: Node & { type: "controller" };
  /** What its own row and the order of its children were drawn from. */
  outline: string;
  objects: Map<string, ObjectNode>;
}

/** The view of Pods, controllers, objects, runs and writes, and of admissions. */
export class OperatorTree implements TreeDataProvider<Node> {
  readonly #changed = new EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #session: Session;
  readonly #view = window.createTreeView("trimtab.operators", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  readonly #subscriptions: Disposable;
  /** The ids of the controllers and objects whose children are on view. */
  readonly #open = new Set<string>();
  #link: Link | undefined;
  /** The process and its controllers. One on `trimtab/compat` gains them as it runs. */
  #process = "";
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
      this.#view.onDidCollapseElement(({ element }) => this.#open.delete(element.id)),
      this.#view.onDidExpandElement(({ element }) => this.#opened(element)),
    );
  }

  getTreeItem(node: Node): TreeItem {
    return this.#link ? itemOf(node, this.#link) : new TreeItem("");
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
    this.#opened(node);
    if (node instanceof ObjectNode) return node.children(link);
    if (node.type === "note") return [...(node.children ?? [])];
    if (node.type === "webhooks") return link.admissions.map(admissionNode);
    if (node.type === "admission") return detailsOf(node.id, node.call);
    if (node.type === "controller") return this.#objectsOf(link, node.controller);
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
    const { shown, live, title } = this.#session;
    this.#view.description = brief(title);
    this.#view.message = messageOf(this.#session);
    this.#notes = shown ? [...notesOf(this.#session, shown), ...(live ? podsOf(live.mirror) : [])] : [];
    const operator = shown?.mirror.operator;
    const process = JSON.stringify([operator?.instance, operator?.controllers.map(({ name }) => name)]);
    const isNew = shown !== this.#link || process !== this.#process;
    if (isNew) {
      this.#process = process;
      this.#link = shown;
      this.#open.clear();
      this.#branches = new Map(
        operator?.controllers.map((controller) => {
          const node = { id: `controller ${controller.name}`, type: "controller", controller } as const;
          return [controller.name, { node, outline: "", objects: new Map() }];
        }),
      );
    }
    const stale = shown
      ? [...this.#branches.values()].flatMap((branch) => this.#list(shown, branch, keys))
      : [];
    const [lastAdmission] = shown?.admissions ?? [];
    if (lastAdmission !== this.#lastAdmission) stale.push(WEBHOOKS);
    this.#lastAdmission = lastAdmission;
    const outline = JSON.stringify([this.#notes, !lastAdmission, shown && isLive(shown.mirror)]);
    if (isNew || outline !== this.#outline) this.#changed.fire(undefined);
    else if (stale.length > 0) this.#changed.fire(stale);
    this.#outline = outline;
    this.#explainOpen();
  }

  /** Brings a branch up to date, and gives the nodes to redraw. */
  #list(link: Link, branch: Branch, keys: ReadonlySet<string>): Node[] {
    const { fleet, mirror, client } = link;
    const { name } = branch.node.controller;
    const found = mirror.objects.get(this.#found ?? "");
    const states = [...fleet.first(name, MOST_OBJECTS), ...(found?.controller === name ? [found] : [])];
    const diagnosed = diagnosesByObject(mirror.diagnoses.values());
    const earlier = branch.objects;
    branch.objects = new Map(
      states.map((state) => {
        const id = subjectKey(state);
        const node = earlier.get(id) ?? new ObjectNode(id, state);
        return [id, Object.assign(node, { state, diagnoses: diagnosed.get(id) })];
      }),
    );
    for (const id of earlier.keys()) if (!branch.objects.has(id)) this.#open.delete(id);
    // The counts hold the age of old rows, so those are redrawn as it grows.
    const outline = [describeCounts(link, name, client.now()), ...branch.objects.keys()].join("\n");
    if (outline === branch.outline) return [...branch.objects.values()].filter(({ id }) => keys.has(id));
    branch.outline = outline;
    return [branch.node];
  }

  #opened({ type, id }: Node) {
    if ((type !== "controller" && type !== "object") || this.#open.has(id)) return;
    this.#open.add(id);
    this.#explainOpen();
  }

  // An explanation reads the cluster, so it is asked for only of what is on view.
  #explainOpen() {
    const link = this.#link;
    if (!link || !this.#view.visible) return;
    const branches = [...this.#branches.values()].filter(({ node }) => this.#open.has(node.id));
    for (const node of branches.flatMap(({ objects }) => [...objects.values()])) {
      if (this.#open.has(node.id))
        void node.explain(link).then((isNews) => isNews && this.#changed.fire([node]));
    }
  }

  #objectsOf({ fleet }: Link, controller: ControllerInfo): Node[] {
    const listed = [...(this.#branches.get(controller.name)?.objects.values() ?? [])];
    const count = fleet.count(controller.name) - listed.length;
    return count > 0
      ? [...listed, { id: `more ${controller.name}`, type: "more", controller, count }]
      : listed;
  }
}

/** The text above the rows. Unlike a row, it wraps. */
function messageOf({ phase, error, shown }: Session): string {
  if (phase === "refused") return brief(error?.message ?? "");
  if (!shown) return "";
  if (phase !== "connected") return UNREACHABLE;
  const { roster, operator, outages } = shown.mirror;
  const replica = roster ? undefined : operator?.replica;
  const isSo = outages.every(({ reason }) => ["no-leader", "starting", "watch"].includes(reason));
  return replica && isSo && describeRole(replica) ? printable(`${describeReplica(replica)}.`) : "";
}
