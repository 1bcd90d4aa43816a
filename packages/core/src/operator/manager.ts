// An operator between one start and its stop: the order in which its parts come up and go down.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Crash } from "@trimtab/protocol/record";
import type { Client } from "../client/client.ts";
import { connect, type Connection } from "../client/connection.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { Interruption } from "../definition/outcome.ts";
import { Diagnoses } from "../diagnosis/diagnoses.ts";
import { Faults } from "../events/faults.ts";
import { logTo } from "../events/logger.ts";
import { describeError } from "../events/serialize.ts";
import { EventStream } from "../events/stream.ts";
import type { Suspect } from "../events/suspects.ts";
import { refusePausedWrites } from "../features/pausing/gate.ts";
import { partitionOf } from "../features/shards/label.ts";
import { teaching } from "../record/secrets.ts";
import { throwerOf } from "../record/source.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { abortable, systemClock as clock } from "../time/clock.ts";
import { toMilliseconds } from "../time/duration.ts";
import { withConversion } from "../webhook/configuration.ts";
import { serviceOf, usualNamespaceOf } from "../webhook/endpoint.ts";
import type { Serving } from "../webhook/serving.ts";
import { openCluster, openPool } from "./open-cluster.ts";
import { controllerInfoOf } from "./controller-info.ts";
import { Controllers } from "./controllers.ts";
import { featuresOf } from "./features.ts";
import { type Check, serveHealth } from "./health.ts";
import { installCrds } from "./install-crds.ts";
import { Plugins } from "./plugins.ts";
import { Replica } from "./replica.ts";
import type { ManagerOptions } from "./shared.ts";

// How long the runs that a stop has aborted get to write their status.
const LAST_WRITES = 2000;

/** A started operator. */
export class Manager {
  /** Resolves when every watch has synced and every webhook is in force, and rejects if it is stopped before that. */
  readonly ready: Promise<void>;
  /** Its writes are read back by the runs at once. */
  readonly client: Client;
  readonly replica: Replica;
  readonly controllers: Controllers;
  readonly #options: ManagerOptions;
  readonly #connection: Connection;
  readonly #cluster: Cluster;
  readonly #events: EventStream;
  readonly #diagnoses: Diagnoses;
  readonly #faults: Faults;
  readonly #id = randomBytes(3).toString("hex");
  readonly #closing = new AbortController();
  readonly #plugins: Plugins;
  #serving: Serving | undefined;
  #crash: Crash | undefined;
  #awaitsWebhooks = false;
  #closeHealth: (() => void) | undefined;
  #state: "started" | "ready" | "stopping" | "stopped" = "started";
  #settleReady!: { resolve: () => void; reject: (error: Error) => void };

  /** Throws if there is no usable kubeconfig, a port is taken or a plugin fails. A silent cluster is waited for. */
  static async start(options: ManagerOptions): Promise<Manager> {
    const { kubeconfig, context, name } = options;
    const manager = new Manager(
      options,
      await connect({ kubeconfig, context, userAgent: `${name} (trimtab)` }),
    );
    try {
      await manager.#startPlugins();
      await manager.#serveHealth();
      await manager.#serveWebhooks();
    } catch (error) {
      await manager.#close();
      throw error;
    }
    manager.#enter("started");
    manager.replica.start();
    void manager.#startControllers();
    return manager;
  }

  private constructor(options: ManagerOptions, connection: Connection) {
    const { logger, logLevel = "info", shard } = options;
    const { signal: closing } = this.#closing;
    setMaxListeners(0, closing);
    this.#options = options;
    this.#connection = connection;
    this.#events = new EventStream(logTo(logger, logLevel));
    this.#events.redactor.home = connection.namespace;
    connection.onWarning = (text) => this.#events.warnOnce(text);
    this.#plugins = new Plugins(this.#events);
    this.#faults = new Faults(this.#events, clock);
    this.#diagnoses = new Diagnoses(this.#events, clock);
    const [events, faults, diagnoses] = [this.#events, this.#faults, this.#diagnoses];
    const partition = partitionOf(shard);
    const shared = {
      ...options,
      instance: this.#id,
      connection,
      closing,
      partition,
      events,
      faults,
      diagnoses,
    };
    this.replica = new Replica({
      ...shared,
      elected: () => this.controllers.takeOver(),
      deposed: () => this.controllers.standBy(),
    });
    const { gate } = this.replica;
    const gates = [refusePausedWrites, ...(gate ? [gate] : [])];
    this.#cluster = openCluster(shared, gates, {
      progressed: () => this.controllers.advance(),
      servedChanged: (kind, served) => this.controllers.noteServed(kind, served),
    });
    this.controllers = new Controllers({
      ...shared,
      cluster: this.#cluster,
      pool: openPool(shared, gates),
      features: featuresOf(options, gate && this.replica),
      leads: () => this.replica.leads,
      progressed: () => this.#checkReady(),
    });
    this.client = this.#clientFor(undefined, closing, this.#events.redactor);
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
    this.replica.withdraw();
    // A leader goes on renewing its Lease meanwhile. An aborted run may have acted outside the cluster without noting
    // it, and the next leader would do that again.
    const { drainTimeout = { seconds: 25 } } = this.#options;
    const patience = this.#crash ? 0 : toMilliseconds(drainTimeout, "drainTimeout");
    const timers = [
      clock.after(patience, () => this.interrupt()),
      clock.after(patience + LAST_WRITES, () => this.#closing.abort(stopped())),
    ];
    await this.controllers.drain();
    for (const cancel of timers) cancel();
    await this.replica.stop();
    // The runs' own writes may have needed the webhooks until now.
    await this.#serving?.stop();
    this.#enter("stopped");
    await this.#close();
  }

  /** Aborts the runs in progress. */
  interrupt(): void {
    this.controllers.interrupt(stopped());
  }

  /** Logs an error that nobody caught. After one that `isFatal`, a stop waits for no run, and tells of the crash. */
  reportUncaught(thrown: unknown, suspect: Suspect | undefined, isFatal: boolean): void {
    const events = this.#events;
    // The suspect may have been handed the secrets of others.
    const error = describeError(
      describeError(thrown, suspect?.redactor() ?? events.redactor),
      events.redactor,
    );
    const { run } = suspect ?? {};
    const what = `Nobody caught an error${suspect ? ` from ${suspect.name}` : ""}`;
    const source = suspect?.sourceOf?.(thrown) ?? throwerOf(thrown);
    const fields = { error, ...(source && { source: `${source.file}:${source.line}` }) };
    events.log({ run }).error(`${what}${isFatal ? ", so the operator stops" : ""}: ${error.message}`, fields);
    if (!isFatal) return;
    this.#crash = { error, ...(run && { run }), ...(source && { source }) };
    this.interrupt();
  }

  // A standby serves webhooks and the user's own hooks too.
  #clientFor(namespace: string | undefined, signal: AbortSignal, redactor: Redactor): Client {
    const caller = { writer: this, signal, anyReplica: true, observer: teaching(redactor) };
    return this.#cluster.client({ fieldManager: this.#options.name, namespace, caller });
  }

  async #startPlugins(): Promise<void> {
    const { name, definitions: controllers, plugins = [] } = this.#options;
    await this.#plugins.start(plugins, {
      name,
      controllers,
      act: (action) => this.controllers.act(action),
      "~explain": (inquiry) => this.controllers.explain(inquiry),
    });
    const { instrument, redactor } = this.#events;
    if (!instrument?.request) return;
    // A span shows the name, and a handler may have made that out of a secret.
    this.#connection.onAttempt = (
      { verb, patchType, kind, namespace, name: given, subresource },
      ...rest
    ) => {
      const name = given && redactor.redactName(given);
      return instrument.request?.({ verb, patchType, kind, namespace, name, subresource }, ...rest);
    };
  }

  async #serveHealth(): Promise<void> {
    const { health } = this.#options;
    if (health) this.#closeHealth = await serveHealth(health, () => this.#checks());
  }

  async #serveWebhooks(): Promise<void> {
    const { name: operator, namespaces, webhooks, webhookServer: options = {} } = this.#options;
    if (!webhooks) return;
    const { serveWebhooks } = await import("../webhook/serving.ts");
    const [connection, events, faults] = [this.#connection, this.#events, this.#faults];
    const clientFor = this.#clientFor.bind(this);
    this.#serving = await serveWebhooks({
      operator,
      namespaces,
      webhooks,
      options,
      connection,
      cluster: this.#cluster,
      events,
      faults,
      clientFor,
    });
    this.#awaitsWebhooks = this.#serving !== undefined;
  }

  async #startControllers(): Promise<void> {
    const { name, resources, webhooks, webhookServer } = this.#options;
    const { signal } = this.#closing;
    const serving = this.#serving;
    serving?.upkeep.start();
    void serving?.upkeep.inForce.then(() => {
      this.#awaitsWebhooks = false;
      this.#checkReady();
    });
    // Both waits fail only when the operator has stopped.
    if (this.#options.installCrds) {
      const client = this.#cluster.client({ fieldManager: name, caller: { anyReplica: true } });
      const service = serviceOf(name, usualNamespaceOf(name), webhookServer);
      const crds = resources
        .map((resource) => resource.crd())
        .map((crd) => ({
          crd: serving?.prepare(crd) ?? crd,
          deployedConversion: withConversion(crd, webhooks?.conversions ?? [], service).spec.conversion,
        }));
      const log = this.#events.log();
      await installCrds(crds, { client, faults: this.#faults, log, signal }).catch(() => undefined);
    }
    // Until then the API server would convert by dropping fields, and a run's write would store that.
    if (serving) await abortable(serving.upkeep.converting, signal).catch(() => undefined);
    if (this.#state === "started") this.controllers.start();
  }

  #checkReady(): void {
    if (!this.controllers.synced || this.#awaitsWebhooks || this.#state !== "started") return;
    this.#enter("ready");
    this.#settleReady.resolve();
  }

  // A Pod gets webhook calls only once it is ready, and its own watches may need a conversion. So with webhooks,
  // nothing counts but that it can answer them.
  #checks(): Check[] {
    const { synced, awaited } = this.controllers;
    const hasWebhooks = this.#options.webhooks !== undefined;
    const check = (name: string, ok: boolean, counts: boolean, problem: string): Check =>
      ok ? { name, ok, counts } : { name, ok, counts, detail: problem };
    const isRunning = this.#state === "started" || this.#state === "ready";
    const waitingFor = `waiting for ${awaited.join(", ") || "the CRDs"}. The log says why`;
    const serving = this.#serving;
    const webhookChecks = [
      check("certificate", serving?.upkeep.isServing ?? false, true, "there is none yet. The log says why"),
      check("registration", !!serving && !this.#awaitsWebhooks, false, "the API server has not called yet"),
    ];
    return [
      check("running", isRunning, true, "it is stopping"),
      check("watches", synced, !hasWebhooks, waitingFor),
      ...(hasWebhooks ? webhookChecks : []),
      ...this.replica.checks,
    ];
  }

  #enter(state: "started" | "ready" | "stopping" | "stopped"): void {
    this.#state = state;
    const { name, definitions } = this.#options;
    const controllers = definitions.map(controllerInfoOf);
    this.#events.emit({
      type: "operator",
      state,
      name,
      instance: this.#id,
      server: this.#connection.server,
      controllers,
      ...(this.#crash && { crash: this.#crash }),
    });
  }

  async #close(): Promise<void> {
    this.#closing.abort(stopped());
    this.#diagnoses.close();
    this.#cluster.cache.stop();
    this.#connection.close();
    this.#closeHealth?.();
    await this.#plugins.stop();
  }
}

function stopped(): Interruption {
  return new Interruption("cancelled", "Stopped", "The operator stopped during the run");
}
