// What a command acts on: the node that it was given, or else the user's choice.
import type { ObjectState } from "@trimtab/protocol";
import {
  type ControllerInfo,
  describeObject,
  type RunRecord,
  type SubjectRef,
} from "@trimtab/protocol/record";
import { window } from "vscode";
import { answered } from "../command.ts";
import { standingOf } from "./fleet.ts";
import { describeStanding, LOOKS, type Node, withAge } from "./nodes.ts";
import type { Link, Session } from "./session.ts";
import { EVERYTHING, type Scope } from "./tail.ts";
import { briefAndInert } from "./text.ts";

/** The link, or an error that says why there is none. */
export function liveLink({ live, error }: Session): Link {
  if (live) return live;
  throw error ?? new Error('No operator is connected. Run "Trimtab: Start Dev" or "Trimtab: Connect".');
}

/** Asks for an object, of one controller or of any. */
export async function pickObject(link: Link, title: string, controller?: string): Promise<ObjectState> {
  const items = objectItems(link, controller);
  if (items.length === 0) throw new Error("No object is known. Create one, as from the samples folder.");
  return answered(await window.showQuickPick(items, { title, matchOnDescription: true })).state;
}

/** Asks for one of the paused objects. */
export async function pickPaused(link: Link): Promise<ObjectState> {
  const items = objectItems(link).filter(({ state }) => state.paused);
  if (items.length === 0) throw new Error("No object is paused.");
  return answered(await window.showQuickPick(items, { title: "Resume Object", matchOnDescription: true }))
    .state;
}

/** The object that a node belongs to. */
export function subjectOf(node: Node | undefined): SubjectRef | undefined {
  if (node?.type === "object") return node.state;
  return node && "entry" in node ? node.entry.run : undefined;
}

/** What to tail. */
export async function pickScope({ live }: Session, node: Node | undefined): Promise<Scope> {
  const subject = subjectOf(node);
  if (subject) return objectScope(subject);
  if (node?.type === "controller") return controllerScope(node.controller);
  if (!live) return EVERYTHING;
  const items = [
    { label: "$(list-flat) Everything", scope: EVERYTHING },
    ...(live.mirror.operator?.controllers ?? []).map((controller) => ({
      label: `$(gear) Controller ${briefAndInert(controller.name)}`,
      scope: controllerScope(controller),
    })),
    ...objectItems(live).map(({ state, ...item }) => ({ ...item, scope: objectScope(state) })),
  ];
  return answered(await window.showQuickPick(items, { title: "Tail Reconcile Logs" })).scope;
}

/** The record of a node's run, or of an object's last. */
export async function pickRecord(link: Link, title: string, node: Node | undefined): Promise<RunRecord> {
  let id = node && "entry" in node ? node.entry.run.id : undefined;
  if (id === undefined) {
    const state = node?.type === "object" ? node.state : await pickObject(link, title);
    id = state.last?.id;
    if (id === undefined) throw new Error(`No run of ${describeObject(state.object)} has ended yet.`);
  }
  const { recordOfRun } = await import("@trimtab/protocol");
  const record = await recordOfRun(link.client, id);
  if (!record) throw new Error(`The gateway no longer has run ${id}. Choose a newer one.`);
  return record;
}

function objectItems(link: Link, controller?: string) {
  const { mirror, fleet } = link;
  const names =
    controller === undefined ? (mirror.operator?.controllers ?? []).map(({ name }) => name) : [controller];
  return names
    .flatMap((name) => fleet.first(name))
    .map((state) => ({
      label: `$(${LOOKS[standingOf(state)][0]}) ${briefAndInert(describeObject(state.object))}`,
      description: briefAndInert(`${state.controller}: ${withAge(link, state, describeStanding(state))}`),
      state,
    }));
}

// An admission has no controller, and is chosen by its kind.
function controllerScope({ name, kind }: ControllerInfo): Scope {
  return { title: `controller ${name}`, filter: { controller: name, kind: kind.kind } };
}

// By name and not by uid, so that the tail goes on when the object is made again.
function objectScope({ controller, object }: SubjectRef): Scope {
  return {
    title: describeObject(object),
    filter: { controller, kind: object.kind, namespace: object.namespace, name: object.name },
  };
}
