// An operator between one start and its stop.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Action } from "@trimtab/protocol/record";
import { Cache } from "../cache/cache.ts";
import { keyFor, kindId } from "../cache/key.ts";
import { EVERYWHERE, type View } from "../cache/view.ts";
import { Client } from "../client/client.ts";
import { connect, type Connection } from "../client/connection.ts";
import { Diagnoses } from "../diagnosis/diagnoses.ts";
import { Examiner } from "../diagnosis/examiner.ts";
import { WatchHealth } from "../diagnosis/watch-health.ts";
import { Faults } from "../events/faults.ts";
import { logTo, type Logger } from "../events/logger.ts";
import { safeText } from "../events/serialize.ts";
import { EventStream } from "../events/stream.ts";
import type { ControllerDefinition } from "../reconcile/definition.ts";
import { OPERATOR_LABEL } from "../reconcile/identity.ts";
import { Loop } from "../reconcile/loop.ts";
import { Interruption } from "../reconcile/outcome.ts";
import { learning } from "../record/secrets.ts";
import type { Kind } from "../resource/kind.ts";
import type { Resource } from "../resource/resource.ts";
import { systemClock as clock } from "../time/clock.ts";
import { toMilliseconds } from "../time/duration.ts";
import { controllerInfoOf } from "./controller-info.ts";
import { installCrds } from "./install-crds.ts";
import { followNamespaces } from "./namespaces.ts";
import { describeServed, isDispensable, wakeAskers } from "./optional-kinds.ts";
import type { EnqueueOptions, RunOptions } from "./options.ts";
import type { Plugin } from "./plugin.ts";

/** Everything that an instance is made from. */
export interface Blueprint extends RunOptions {
  readonly name: string;
  readonly definitions: readonly ControllerDefinition[];
  readonly resources: readonly Resource[];
  readonly logger: Logger;
}

// How long the runs that a stop has aborted get to write their status.
const LAST_WRITES = 2000;
const LONGEST_REASON_BYTES = 256;

/** A started operator. */
export class Instance {
  /** Resolves when every controller runs, and rejects if the operator is stopped before that. */
  readonly ready: Promise<void>;
  /** Its writes are read back by the runs at once. */
  readonly client: Client;
  readonly #blueprint: Blueprint;
  readonly #connection: Connection;
  readonly #events: EventStream;
  readonly #faults: Faults;
  readonly #diagnoses: Diagnoses;
  readonly #cache: Cache;
  readonly #id = randomBytes(3).toString("hex");
  readonly #closing = new AbortController();
  readonly #plugins: Plugin[] = [];
  #loops: Loop[] | undefined;
  #namespaces: View | undefined;
  #state: "started" | "ready" | "stopping" | "stopped" = "started";
  #settleReady!: { resolve: () => void; reject: (error: Error) => void };

  /** Throws if there is no usable kubeconfig or a plugin fails. A cluster that does not answer is waited for. */
  static async start(blueprint: Blueprint): Promise<Instance> {
    const { kubeconfig, context, name } = blueprint;
    const instance = new Instance(
      blueprint,
      await connect({ kubeconfig, context, userAgent: `${name} (trimtab)` }),
    );
    try {
      await instance.#startPlugins();
    } catch (error) {
      await instance.#close();
      throw error;
    }
    instance.#enter("started");
    void instance.#startControllers();
    return instance;
  }

  private constructor(blueprint: Blueprint, connection: Connection) {
    const { name, definitions, namespaces, logger, logLevel = "info" } = blueprint;
    this.#blueprint = blueprint;
    this.#connection = connection;
    this.#events = new EventStream(logTo(logger, logLevel));
    this.#faults = new Faults(this.#events, clock);
    this.#diagnoses = new Diagnoses(this.#events, clock);
    const watches = new WatchHealth(this.#events, this.#diagnoses);
    this.#cache = new Cache({
      channel: connection,
      clock,
      namespaces: !namespaces ? [EVERYWHERE] : "labels" in namespaces ? [] : [...new Set(namespaces)],
      whole: definitions.filter(({ selector }) => !selector).map(({ kind }) => kind),
      children: { labels: { [OPERATOR_LABEL]: name } },
      progressed: () => this.#startSynced(),
      servedChanged: (kind, served) => wakeAskers(kind, served, this.#loops ?? []),
      servedProven: (kind, served) => {
        if (isDispensable(kind, definitions)) this.#events.log().info(describeServed(kind, served));
      },
      moved: (store) => watches.noteState(store),
      health: (store, fault) => {
        const expected = fault?.type === "missing" && isDispensable(store.target.kind, definitions);
        if (fault && !expected) this.#faults.report(store, fault.error);
        else this.#faults.clear(store);
        watches.noteFault(store, expected ? undefined : fault);
      },
    });
    const channel = this.#cache.channelFor(this, this.#closing.signal);
    this.client = new Client(learning(channel, this.#events.redactor), { fieldManager: name });
    setMaxListeners(0, this.#closing.signal);
    this.ready = new Promise((resolve, reject) => (this.#settleReady = { resolve, reject }));
    // Nobody has to ask.
    this.ready.catch(() => undefined);
  }

  /** Lets the runs in progress end, aborts those that take too long, and closes everything. */
  async stop(): Promise<void> {
    this.#enter("stopping");
    this.#settleReady.reject(
      new Error("The operator was stopped before it was ready. Its log says what it waited for."),
    );
    const drainTimeout = toMilliseconds(this.#blueprint.drainTimeout ?? { seconds: 25 }, "drainTimeout");
    const timers = [
      clock.after(drainTimeout, () => this.interrupt()),
      clock.after(drainTimeout + LAST_WRITES, () => this.#closing.abort(stopped())),
    ];
    await Promise.all((this.#loops ?? []).map((loop) => loop.drain()));
    for (const cancel of timers) cancel();
    this.#enter("stopped");
    await this.#close();
  }

  /** Asks each controller of a kind for a run, and says whether one has the object. */
  enqueue(kind: Kind, name: string, { namespace, reason }: EnqueueOptions): boolean {
    const key = keyFor(kind.scope === "Cluster" ? undefined : namespace, name);
    const cause = {
      type: "external",
      reason: safeText(reason, this.#events.redactor, LONGEST_REASON_BYTES),
    } as const;
    const loops = this.#loops?.filter(({ definition }) => kindId(definition.kind) === kindId(kind)) ?? [];
    return loops.map((loop) => loop.enqueue(key, cause)).includes(true);
  }

  /** Aborts the runs in progress. */
  interrupt(): void {
    for (const loop of this.#loops ?? []) loop.interrupt(stopped());
  }

  async #startPlugins(): Promise<void> {
    const { name, definitions: controllers, plugins = [] } = this.#blueprint;
    const events = this.#events;
    for (const plugin of plugins) {
      await plugin.start({
        name,
        controllers,
        subscribe: (listener) => events.subscribe(listener),
        act: (action) => this.#act(action),
        log: events.log(),
      });
      this.#plugins.unshift(plugin);
    }
  }

  #act({ type, controller, namespace, name }: Action): boolean {
    const loop = this.#loops?.find(({ definition }) => definition.name === controller);
    return loop?.act(type, keyFor(namespace, name)) ?? false;
  }

  async #startControllers(): Promise<void> {
    const { name, definitions, resources, namespaces } = this.#blueprint;
    const labels = namespaces && "labels" in namespaces ? namespaces.labels : undefined;
    const { signal: closing } = this.#closing;
    if (this.#blueprint.installCrds) {
      const client = new Client(this.#connection, { fieldManager: name });
      // It fails only when the operator has stopped.
      await installCrds(resources, { client, faults: this.#faults, signal: closing }).catch(() => undefined);
      if (this.#state !== "started") return;
    }
    let runs = 0;
    const environment = {
      name,
      channel: this.#connection,
      cache: this.#cache,
      events: this.#events,
      faults: this.#faults,
      clock,
      closing,
      followsNamespaces: labels !== undefined,
      examiner: new Examiner(this.#diagnoses, clock, this.#events.redactor),
      nextRunId: () => `${this.#id}-${++runs}`,
    };
    this.#loops = definitions.map((definition) => new Loop(environment, definition));
    if (labels !== undefined) this.#namespaces = followNamespaces(environment, labels, this.#loops);
    this.#startSynced();
  }

  // Each controller starts by itself, so one that waits for a CRD holds up no other.
  #startSynced(): void {
    if (this.#namespaces && this.#namespaces.stateOf(EVERYWHERE) !== "synced") return;
    const synced = this.#loops?.map((loop) => loop.advance()).every(Boolean);
    if (!synced || this.#state !== "started") return;
    this.#enter("ready");
    this.#settleReady.resolve();
  }

  #enter(state: "started" | "ready" | "stopping" | "stopped"): void {
    this.#state = state;
    const { name, definitions } = this.#blueprint;
    const controllers = definitions.map(controllerInfoOf);
    this.#events.emit({
      type: "operator",
      state,
      name,
      instance: this.#id,
      server: this.#connection.server,
      controllers,
    });
  }

  async #close(): Promise<void> {
    this.#closing.abort(stopped());
    this.#diagnoses.close();
    this.#cache.stop();
    this.#connection.close();
    for (const plugin of this.#plugins) {
      try {
        await plugin.stop?.();
      } catch (error) {
        this.#events.log().error(`The ${plugin.name} plugin failed to stop`, { error });
      }
    }
  }
}

function stopped(): Interruption {
  return new Interruption("cancelled", "Stopped", "The operator stopped during the run");
}
