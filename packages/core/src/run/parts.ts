// Puts the parts of one run together. Each has one job, and its own interface says which of the others it uses.
import type { Cause, RunRef } from "@trimtab/protocol/record";
import { type ReadListener, Reads } from "../cache/reads.ts";
import type { View } from "../cache/view.ts";
import { Children } from "../children/children.ts";
import type { IntendedWrite, OwnerRun } from "../children/owner-run.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { ClusterPool } from "../cluster/pool.ts";
import type { GetOptions } from "../definition/context.ts";
import type { Controller, ControllerDefinition } from "../definition/definition.ts";
import type { Identity } from "../definition/identity.ts";
import type { Wait } from "../definition/outcome.ts";
import type { Job } from "../queue/queue.ts";
import type { RunStart } from "../record/recorder.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Abort } from "../time/signal.ts";
import { RunClients } from "./clients.ts";
import type { ClusterRun } from "./cluster-run.ts";
import { Dependencies } from "./dependencies.ts";
import type { RunHooks } from "./hooks.ts";
import type { ControllerHost } from "./host.ts";
import { Lifetime } from "./lifetime.ts";
import { Lookup } from "./lookup.ts";
import { RunObserver } from "./observer.ts";
import { OtherClusters } from "./other-clusters.ts";
import { keepingRolloutCondition } from "./rollout-condition.ts";
import type { ReconcileState } from "./state.ts";
import { StatusDraft } from "./status.ts";
import { Subject } from "./subject.ts";

/** An object, and the handler that it needs. */
export interface Due {
  readonly object: KubeObject;
  readonly handler: "reconcile" | "finalize";
}

/** What is to be run. */
export interface Assignment extends Due {
  readonly job: Job;
  readonly state: ReconcileState;
  /** The controller's own objects. */
  readonly view: View;
  /** Hears of changes to what this run reads. */
  readonly onRead: ReadListener;
  /** Asks for another run of the object. */
  readonly again: (cause: Cause) => void;
  /** Lets the controller's features take part. */
  hooksFor(run: OwnerRun): readonly RunHooks[];
}

/** A Kubernetes Event that a run wants recorded. */
export interface Notice {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
}

/** What a handler has asked to be done when its run ends. */
export interface PendingEffects {
  /** In milliseconds. */
  timer?: number;
  /** The last that `ctx.wait` made, to notice one that was not returned. */
  wait?: Wait;
  readonly notices: Notice[];
}

/** The parts of one run. */
export class RunParts implements OwnerRun {
  readonly definition: ControllerDefinition;
  readonly identity: Identity;
  readonly controllers: readonly Controller[];
  readonly cluster: Cluster;
  readonly ref: RunRef;
  readonly state: ReconcileState;
  readonly stage: OwnerRun["stage"];
  readonly signal: Abort;
  readonly dependencies: Dependencies;
  readonly observer: RunObserver;
  readonly lifetime: Lifetime;
  readonly clients: RunClients;
  readonly subject: Subject;
  readonly lookup: Lookup;
  readonly children: Children;
  readonly status: StatusDraft;
  readonly effects: PendingEffects = { notices: [] };
  readonly hooks: readonly RunHooks[];
  readonly #pool: ClusterPool;
  #others: OtherClusters | undefined;

  constructor(host: ControllerHost, assignment: Assignment, start: RunStart) {
    const { object, handler, state, view, onRead } = assignment;
    const isFirst = state.runs++ === 0 && !wasReconciled(object);
    this.definition = host.definition;
    this.identity = host.identity;
    this.controllers = host.controllers;
    this.cluster = host.cluster;
    this.#pool = host.pool;
    this.ref = start.run;
    this.state = state;
    this.stage = handler === "finalize" ? "finalizing" : isFirst ? "first" : "later";
    this.dependencies = new Dependencies(host, state, object.metadata.namespace);
    this.observer = new RunObserver(host, state, this.dependencies, start, object);
    this.lifetime = new Lifetime(this.observer);
    this.signal = this.lifetime.signal;
    this.clients = new RunClients(this, host.cluster);
    this.subject = new Subject(this, view, object);
    this.lookup = new Lookup(this, new Reads(host.cluster.cache, onRead));
    this.children = new Children(this);
    this.status = new StatusDraft(host.definition, this.observer.redactor);
    this.hooks = [...keepingRolloutCondition(this, object), ...assignment.hooksFor(this)];
  }

  get home(): this {
    return this;
  }

  get otherClusters(): OtherClusters {
    return (this.#others ??= new OtherClusters(this, this.#pool));
  }

  /** Its parts in the other clusters that it has opened, and then itself. */
  get everywhere(): (ClusterRun | this)[] {
    return [...(this.#others?.opened ?? []), this];
  }

  /** `ctx.get`, which a feature may answer. It gives the cache's own object. */
  get(kind: Kind, name: string, options: GetOptions<unknown>): Promise<KubeObject | undefined> {
    let answer: Promise<KubeObject | undefined> | undefined;
    for (const feature of this.hooks) answer ??= feature.get?.(kind, name, options);
    return answer ?? this.lookup.get(kind, name, options);
  }

  async beforeCreate(place: string): Promise<void> {
    for (const feature of this.hooks) if (feature.creating) await feature.creating(place);
  }

  async beforeWrite(write: IntendedWrite): Promise<void> {
    for (const feature of this.hooks) if (feature.writing) await feature.writing(write);
  }
}

function wasReconciled(object: KubeObject & { status?: { observedGeneration?: number } }): boolean {
  return (object.status?.observedGeneration ?? 0) > 0;
}
