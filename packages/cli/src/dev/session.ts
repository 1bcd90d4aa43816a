// One `trimtab dev`: the cluster and the gateway stay, and the operator's process is replaced at each save.
import { randomInt } from "node:crypto";
import { join } from "node:path";
import { hostGateway } from "@trimtab/gateway/host";
import type { GatewayServer } from "@trimtab/gateway/server";
import {
  describeDelay,
  type Action,
  type Inquiry,
  type LogLevel,
  type OperatorEvent,
} from "@trimtab/protocol/record";
import { dashboardAddress } from "@trimtab/protocol/links";
import { Failure } from "../failure.ts";
import { print, styled, tell, type Line } from "../terminal/output.ts";
import type { DevCluster } from "./cluster.ts";
import { DevFaults } from "./faults.ts";
import type { Outline } from "./messages.ts";
import { OperatorProcess } from "./operator-process.ts";
import { ProjectFiles, type Saves } from "./project-files.ts";
import { untilCalled, untilMovable } from "./registration.ts";
import { Samples } from "./samples.ts";

/** What to run, and how. */
export interface SessionOptions {
  readonly entry: string;
  /** The project's folder. */
  readonly root: string;
  readonly cluster: DevCluster;
  readonly samples: boolean;
  /** By default the usual one, or any if that is taken. */
  readonly port: number | undefined;
  readonly logLevel: LogLevel | undefined;
}

/** A running `trimtab dev`. */
export class Session {
  readonly #options: SessionOptions;
  readonly #files: ProjectFiles;
  readonly #samples: Samples;
  readonly #faults: DevFaults;
  // The same at each reload, so the metrics stay where they are. Kernels give outgoing connections higher ones.
  readonly #sparePorts = Array.from({ length: 10 }, () => randomInt(20_000, 32_000));
  #metricsUrl: string | undefined;
  #gateway: GatewayServer | undefined;
  #running: { process: OperatorProcess; outline: Outline; isCalled: boolean } | undefined;
  /** Of the webhooks' registration that was last seen in force. */
  #digest: string | undefined;
  readonly #ending = new AbortController();
  /** The newest load, from the save until it runs or fails. */
  #loading: OperatorProcess | undefined;
  /** Switching over, and applying samples, happen one at a time. */
  #turn: Promise<void> = Promise.resolve();
  #lastState: (OperatorEvent & { type: "operator" }) | undefined;
  #prepared = "";
  #hasRun = false;
  #isOver = false;
  #giveUp!: (error: Error) => void;

  constructor(options: SessionOptions) {
    const folder = join(options.root, "samples");
    this.#options = options;
    this.#faults = new DevFaults(options.root, (event) => this.#publish(event));
    this.#samples = new Samples(folder, options.cluster.client);
    this.#files = new ProjectFiles(options.root, folder, (saves) => this.#onSave(saves));
  }

  /** Runs until `interrupted` resolves. It rejects only for what no save can mend. */
  async run(interrupted: Promise<unknown>): Promise<void> {
    const failed = new Promise<never>((_resolve, reject) => (this.#giveUp = reject));
    try {
      this.#files.follow(this.#options.entry);
      await this.#files.ready;
      this.#load();
      await Promise.race([interrupted, failed]);
    } finally {
      this.#isOver = true;
      this.#ending.abort();
      await Promise.all([this.#files.close(), this.#loading?.stop()]);
      await this.#turn;
      await this.#running?.process.stop();
      await this.#gateway?.close();
    }
  }

  #onSave({ code }: Saves): void {
    if (code || this.#running?.isCalled === false) this.#load();
    else this.#turn = this.#turn.then(() => this.#applySamples());
  }

  // The old code runs on until the new has loaded, so a compile error interrupts nothing.
  #load(): void {
    if (this.#isOver) return;
    const { entry, cluster } = this.#options;
    const since = performance.now();
    void this.#loading?.stop();
    // A client that the user's code makes for itself must reach this cluster too, and no other.
    const env = { ...process.env, KUBECONFIG: cluster.kubeconfigVariable };
    const next = new OperatorProcess(entry, env, {
      imported: (file) => this.#files.follow(file),
      event: (event) => this.#publish(event),
      crashed: (how) => this.#onCrash(how),
      frozen: (isFrozen) => this.#faults.frozen(isFrozen),
    });
    this.#loading = next;
    const inTurn = (step: () => Promise<void> | void): void => {
      this.#turn = this.#turn.then(async () => {
        if (this.#loading !== next || this.#isOver) return;
        this.#loading = undefined;
        try {
          await step();
        } catch (error) {
          await next.stop();
          if (this.#running?.process === next) this.#running = undefined;
          if (!this.#running) this.#noteCrash("The operator's process ended while it started");
          if (!this.#isOver) this.#faults.loadFailed(error, this.#running !== undefined);
          this.#complain(error);
        }
      });
    };
    next.loaded.then(
      (outline) => inTurn(() => this.#switchTo(next, outline, since)),
      (error: Error) => inTurn(() => Promise.reject(error)),
    );
  }

  async #switchTo(next: OperatorProcess, outline: Outline, since: number): Promise<void> {
    const { cluster, logLevel } = this.#options;
    const needs = JSON.stringify([outline.crds, outline.namespaces, outline.webhooks]);
    if (needs !== this.#prepared) {
      this.#prepared = "";
      await cluster.prepare(outline);
      this.#prepared = needs;
    }
    const gateway = (this.#gateway ??= await this.#openGateway(outline.name));
    const { kubeconfig, context } = cluster;
    const webhookServer = cluster.webhookServerFor(outline);
    const placement = { kubeconfig, context, logLevel, webhookServer, sparePorts: this.#sparePorts };
    if (cluster.isLocal && outline.webhooks && this.#running?.outline.webhooks) {
      await untilMovable(cluster.client, outline, this.#ending.signal);
      await next.start(placement, "stand-in");
      await this.#awaitWebhooks(next, outline);
    } else {
      this.#digest = undefined;
    }
    await this.#running?.process.stop();
    this.#running = undefined;
    this.#noteStopped();
    this.#faults.loaded();
    await next.start(placement);
    const running = { process: next, outline, isCalled: false };
    this.#running = running;
    this.#files.isBroken = false;
    running.isCalled = await this.#awaitWebhooks(next, outline);
    next.standDown();
    if (next.ended.aborted || this.#isOver) return;
    if (this.#hasRun) print([[styled("green", `Reloaded in ${describeDelay(performance.now() - since)}`)]]);
    await this.#applySamples();
    if (this.#hasRun) return print(this.#newsOfMetrics(next));
    this.#hasRun = true;
    const notes = this.#options.samples ? await this.#samples.notes() : [];
    print([
      [],
      [styled("bold", `The ${outline.name} operator is running.`), " Its dashboard is at"],
      [],
      ["  ", styled("cyan", dashboardAddress(gateway))],
      [],
      ...this.#newsOfMetrics(next).flatMap((line) => [line, []]),
      ...cluster.instructions,
      [],
      ...notes.map((line) => [line]),
    ]);
  }

  #newsOfMetrics({ metricsUrl }: OperatorProcess): Line[] {
    const isNew = metricsUrl !== this.#metricsUrl;
    this.#metricsUrl = metricsUrl;
    return isNew && metricsUrl ? [["Its metrics are at ", styled("cyan", metricsUrl)]] : [];
  }

  async #openGateway(name: string): Promise<GatewayServer> {
    const { port } = this.#options;
    const act = (action: Action) => this.#running?.process.act(action) ?? false;
    const explain = async (inquiry: Inquiry) => {
      if (!this.#running) throw new Error("No operator is running.");
      return this.#running.process.explain(inquiry);
    };
    const log = { debug: () => undefined, warn: (message: string) => tell([message]) };
    const open = (chosen: number | undefined): Promise<GatewayServer> =>
      hostGateway(name, { port: chosen, act, explain }, log);
    try {
      // On the usual port, a page that was left open finds the next `trimtab dev` by itself.
      return await (port === undefined ? open(undefined).catch(() => open(0)) : open(port));
    } catch (error) {
      this.#isOver = true;
      this.#giveUp(new Failure((error as Error).message));
      throw error;
    }
  }

  /** Says whether the webhooks are in force, or none are to be. */
  async #awaitWebhooks({ ended }: OperatorProcess, outline: Outline): Promise<boolean> {
    const { cluster } = this.#options;
    if (!outline.webhooks || !(cluster.isLocal || cluster.webhookServerFor(outline).url)) return true;
    const signal = AbortSignal.any([this.#ending.signal, ended]);
    try {
      this.#digest = await untilCalled(cluster.client, outline.webhooks, { replaced: this.#digest, signal });
      return true;
    } catch (error) {
      this.#digest = undefined;
      if (signal.aborted) return false;
      tell(
        [styled("yellow", "The API server does not call the webhooks: "), (error as Error).message],
        ["Run `trimtab doctor`. Samples are held back until a save finds the webhooks in force."],
      );
      return false;
    }
  }

  async #applySamples(): Promise<void> {
    const running = this.#running;
    if (this.#options.samples && running?.isCalled && !this.#isOver)
      await this.#samples.apply(running.outline);
  }

  #publish(event: OperatorEvent): void {
    if (event.type === "operator") this.#lastState = event;
    this.#gateway?.publish(event);
  }

  // A process that was too slow to make way for a reload has been killed, and could not say so itself.
  #noteStopped(): void {
    const last = this.#lastState;
    if (last && last.state !== "stopped") this.#publish({ ...last, state: "stopped", time: Date.now() });
  }

  #noteCrash(message: string): void {
    const crash = this.#gateway?.crashEvent(message);
    if (crash) this.#publish(crash);
    else this.#noteStopped();
  }

  #onCrash(how: string): void {
    this.#running = undefined;
    this.#noteCrash(`The operator's process ended ${how}`);
    this.#faults.crashed();
    this.#complain(new Failure(`The operator's process ended ${how}.`));
  }

  #complain(error: unknown): void {
    if (this.#isOver) return;
    this.#files.isBroken = true;
    tell(
      [styled("red", "error: "), error instanceof Error ? error.message : String(error)],
      ...(error instanceof Failure ? error.hints : []).map((hint) => [hint]),
      [styled("dim", `${this.#running ? "The earlier code runs on. " : ""}Waiting for the next save.`)],
    );
  }
}
