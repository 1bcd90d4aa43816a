// A started operator's controllers.
import type { Action, Explanation, Inquiry } from "@trimtab/protocol/record";
import { EVERYWHERE, keyFor, kindId } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { ClusterPool } from "../cluster/pool.ts";
import { type Feature, Loop } from "../controller/loop.ts";
import { identityOf } from "../definition/identity.ts";
import { deposed, type Interruption } from "../definition/outcome.ts";
import { Detector } from "../diagnosis/detector.ts";
import { safeText } from "../events/serialize.ts";
import { followNamespaces } from "../features/namespaces/follow.ts";
import { CustomResourceDefinition } from "../kinds/control-plane.ts";
import type { Kind } from "../resource/kind.ts";
import { systemClock as clock } from "../time/clock.ts";
import { act } from "./actions.ts";
import type { Explainer } from "./explain/explainer.ts";
import type { EnqueueOptions } from "./options.ts";
import type { Shared } from "./shared.ts";

/** What the controllers need of their operator. */
export interface ControllersHost extends Shared {
  readonly features: readonly Feature[];
  readonly cluster: Cluster;
  readonly pool: ClusterPool;
  /** Absent where there are no replicas. */
  readonly leads?: () => boolean;
  /** `synced` may have become true. */
  progressed(): void;
}

const LONGEST_REASON_BYTES = 256;

/** Nothing is watched before `start`. */
export class Controllers {
  /** Whether every watch has synced once. */
  synced = false;
  readonly #host: ControllersHost;
  #loops: Loop[] | undefined;
  #namespaces: View | undefined;
  #explainer: Promise<Explainer> | undefined;

  constructor(host: ControllersHost) {
    this.#host = host;
  }

  /** The kinds whose watches keep a controller from running. */
  get awaited(): string[] {
    const namespaces =
      this.#namespaces && this.#namespaces.stateOf(EVERYWHERE) !== "synced" ? ["Namespace"] : [];
    return [
      ...new Set([
        ...namespaces,
        ...(this.#loops ?? []).flatMap((loop) => loop.awaited.map(({ kind }) => kind.kind)),
      ]),
    ];
  }

  start(): void {
    const { name, instance, definitions, namespaces, partition, features, cluster, pool, events, faults } =
      this.#host;
    const detector = new Detector(this.#host.diagnoses, clock);
    let runs = 0;
    const nextRunId = (): string => `${instance}-${++runs}`;
    const shared = { controllers: definitions, cluster, pool, events, faults, detector, clock, nextRunId };
    this.#loops = definitions.map((definition) => {
      const identity = { ...identityOf(name, definition.name, definition.finalizer), partition };
      return new Loop({ ...shared, definition, identity }, features);
    });
    if (namespaces && "labels" in namespaces)
      this.#namespaces = followNamespaces(cluster.cache, events, namespaces.labels, this.#loops);
    this.advance();
  }

  /** A watch may lag, and the last leader's writes must be seen. So each lists again, and runs wait for that. */
  takeOver(): void {
    for (const loop of this.#loops ?? []) loop.elected();
    this.#host.cluster.cache.refresh();
    this.advance();
  }

  standBy(): void {
    for (const loop of this.#loops ?? []) loop.suspend(deposed());
  }

  /** Asks each controller of a kind for a run, and says whether one has the object. */
  enqueue(kind: Kind, name: string, { namespace, reason }: EnqueueOptions): boolean {
    const key = keyFor(kind.scope === "Cluster" ? undefined : namespace, name);
    const cause = {
      type: "external",
      reason: safeText(reason, this.#host.events.redactor, LONGEST_REASON_BYTES),
    } as const;
    const loops = this.#loops?.filter(({ host }) => kindId(host.definition.kind) === kindId(kind)) ?? [];
    return loops.map((loop) => loop.enqueue(key, cause)).includes(true);
  }

  /** Does what a plugin asks, and says whether the controller has the object. */
  act(action: Action): boolean {
    const loop = this.#loops?.find(({ host }) => host.definition.name === action.controller);
    return loop !== undefined && act(loop, action);
  }

  /** Says why an object is as it is. Most operators are never asked, so the code is loaded only now. */
  async explain(inquiry: Inquiry): Promise<Explanation | undefined> {
    this.#explainer ??= import("./explain/explainer.ts").then(
      ({ Explainer }) => new Explainer({ leads: () => true, ...this.#host, loops: () => this.#loops ?? [] }),
    );
    return (await this.#explainer).explain(inquiry);
  }

  /** Starts nothing more, and resolves when the runs in progress have ended. */
  async drain(): Promise<void> {
    await Promise.all((this.#loops ?? []).map((loop) => loop.drain()));
  }

  interrupt(reason: Interruption): void {
    for (const loop of this.#loops ?? []) loop.interrupt(reason);
  }

  /** A kind has come or gone, so the objects that asked whether it is served run again. */
  noteServed(kind: Kind, served: boolean): void {
    const { apiVersion, kind: crd } = CustomResourceDefinition;
    const object = { apiVersion, kind: crd, name: `${kind.plural}.${kind.group}` };
    const cause = { type: "read", object, change: served ? "created" : "deleted" } as const;
    for (const loop of this.#loops ?? []) loop.wake(kindId(kind), cause);
  }

  /** Some watch has synced. Each controller starts by itself, so one that waits for a CRD holds up no other. */
  advance(): void {
    if (this.#namespaces && this.#namespaces.stateOf(EVERYWHERE) !== "synced") return;
    if (!this.#loops?.map((loop) => loop.advance()).every(Boolean)) return;
    this.synced = true;
    this.#host.progressed();
  }
}
