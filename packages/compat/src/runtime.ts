// What the class keeps out of sight: the connection, the watches, the line of events and the plugins.
import { randomBytes } from "node:crypto";
import type { KubeConfig } from "@kubernetes/client-node";
import { ApiError, type Kind, type Logger, type Plugin } from "@trimtab/core";
import { Client, connect, type Connection, isConflict, withMiddleware } from "@trimtab/core/client";
import { checkName } from "@trimtab/core/description";
import { checkOptionNames } from "@trimtab/core/json";
import {
  describeError,
  EventStream,
  Faults,
  learnFromTraffic,
  logTo,
  Plugins,
  teaching,
} from "@trimtab/core/recorder";
import { systemClock } from "@trimtab/core/time";
import type { ControllerInfo } from "@trimtab/protocol/record";
import { Feed, type Target } from "./feed.ts";
import { handle, type Handler, recordWrites } from "./handling.ts";
import { Line } from "./line.ts";
import type { OperatorLogger } from "./options.ts";

/** What an operator gives its runtime. A subclass may replace the last two after the constructor. */
export interface RuntimeOptions {
  readonly name: string;
  readonly plugins?: readonly Plugin[] | undefined;
  kubeconfig(): KubeConfig;
  logger(): OperatorLogger;
}

/** Requests work at any time, also before `start` and after `stop`. */
export class Runtime {
  readonly #options: RuntimeOptions;
  readonly #events: EventStream;
  readonly #faults: Faults;
  readonly #line = new Line();
  readonly #feeds = new Set<Feed>();
  #controllers: ControllerInfo[] = [];
  #plugins: Plugins | undefined;
  #connection: Promise<Connection> | undefined;
  #stopping: Promise<void> | undefined;
  #instance = randomBytes(3).toString("hex");
  #stops = 0;
  #runs = 0;

  constructor(options: RuntimeOptions) {
    checkName(options.name, "The operator's name");
    this.#options = options;
    const log = logTo(
      linesTo(() => options.logger()),
      "debug",
    );
    // Every change is an event here, and each watch that begins is another `ready`. Neither is worth a line.
    this.#events = new EventStream((event) => {
      const isHandled = event.type === "run-ended" && event.outcome !== "failed";
      if (!isHandled && event.type !== "run-started" && event.type !== "operator") log(event);
    });
    this.#faults = new Faults(this.#events, systemClock);
  }

  async start(): Promise<void> {
    await this.#stopping;
    if (this.#plugins) return;
    const { name, plugins = [await defaultGateway()] } = this.#options;
    const started = (this.#plugins = new Plugins(this.#events));
    this.#instance = randomBytes(3).toString("hex");
    this.#controllers = [];
    try {
      await started.start(plugins, { name, controllers: [], act: () => false, "~explain": explain });
    } catch (error) {
      this.stop();
      throw error;
    }
    this.#enter("started");
  }

  stop(): void {
    const plugins = this.#plugins;
    this.#plugins = undefined;
    this.#stops++;
    for (const feed of this.#feeds) feed.stop();
    this.#feeds.clear();
    this.#stopping = Promise.all([this.#stopping, this.#line.idle]).then(async () => {
      if (plugins) this.#enter("stopped");
      await plugins?.stop();
    });
  }

  async client(): Promise<Client> {
    const channel = withMiddleware(await this.#connect(), [recordWrites, learnFromTraffic]);
    const caller = { observer: teaching(this.#events.redactor) };
    return new Client(channel, { fieldManager: this.#options.name, caller });
  }

  /** Gives the result, or logs the failure and gives `null`. */
  async write<T>(perform: (client: Client) => Promise<T>): Promise<T | null> {
    try {
      return await perform(await this.client());
    } catch (error) {
      const { message } = describeError(error, this.#events.redactor);
      // The newer version has an event of its own.
      const level = isConflict(error) ? "warn" : "error";
      this.#events.log()[level](message, error instanceof ApiError ? undefined : { error });
      return null;
    }
  }

  async watch(target: Target, handler: Handler): Promise<void> {
    checkOptionNames(target.options, { namespace: true, labels: true, fields: true }, "watchResource");
    const stops = this.#stops;
    const channel = await this.#connect();
    if (stops !== this.#stops) return;
    const [events, operator] = [this.#events, this.#options.name];
    let controller = target.plural;
    const feed: Feed = new Feed(target, {
      channel,
      room: () => this.#line.room(),
      found: (kind, isClusterWide) => (controller = this.#introduce(kind, isClusterWide)),
      health: (error) => (error ? this.#faults.report(feed, error) : this.#faults.clear(feed)),
      changed: (change, kind) => {
        const since = systemClock.now();
        const id = `${this.#instance}-${++this.#runs}`;
        const due = { events, operator, id, kind, change, handler };
        this.#line.add(() => handle({ ...due, controller }, systemClock.now() - since));
      },
    });
    this.#feeds.add(feed);
    await feed.attempted;
  }

  // An idle connection does not keep Node alive, so it is never closed, and a write after a stop still works.
  #connect(): Promise<Connection> {
    const { name } = this.#options;
    return (this.#connection ??= connect({
      kubeconfig: this.#options.kubeconfig(),
      userAgent: `${name} (trimtab)`,
    }).then(
      (connection) => {
        connection.onWarning = (text) => this.#events.warnOnce(text);
        return connection;
      },
      (error: unknown) => {
        this.#connection = undefined;
        throw error;
      },
    ));
  }

  /** Gives the name by which the watch goes in the dashboard. */
  #introduce({ apiVersion, kind, plural }: Kind, isClusterWide: boolean): string {
    const singular = kind.toLowerCase();
    const namesakes = this.#controllers.filter((each) => each.kind.singular === singular).length;
    const name = namesakes > 0 ? `${singular}-${namesakes + 1}` : singular;
    const info = {
      apiVersion,
      kind,
      plural,
      singular,
      shortNames: [],
      scope: isClusterWide ? "Cluster" : "Namespaced",
    } as const;
    this.#controllers = [...this.#controllers, { name, concurrency: 1, kind: info }];
    this.#events.log().info(`watching resource ${plural}.${apiVersion}`);
    this.#enter("ready");
    return name;
  }

  #enter(state: "started" | "ready" | "stopped"): void {
    const server = URL.parse(this.#options.kubeconfig().getCurrentCluster()?.server ?? "")?.origin ?? "";
    this.#events.emit({
      type: "operator",
      state,
      name: this.#options.name,
      instance: this.#instance,
      server,
      controllers: this.#controllers,
    });
  }
}

function explain(): Promise<never> {
  return Promise.reject(
    new Error("trimtab/compat does not know what your handler makes. A controller would."),
  );
}

// Nobody asked for it, so it must not keep an operator from starting.
async function defaultGateway(): Promise<Plugin> {
  const plugin = (await import("@trimtab/gateway")).gateway({ port: 0 });
  return {
    name: plugin.name,
    async start(host) {
      const log = { ...host.log, warn: host.log.debug };
      await Promise.resolve(plugin.start({ ...host, log })).catch((error: unknown) =>
        host.log.warn("There is no dashboard", { error }),
      );
    },
    stop: () => plugin.stop?.(),
  };
}

// Its logger takes one string.
function linesTo(logger: () => OperatorLogger): Logger {
  const at = (level: keyof Logger) => (fields: Record<string, unknown>, message: string) => {
    const { object, error } = fields as { object?: string; error?: { stack?: string } };
    const frames = error?.stack?.split("\n").filter((line) => /^\s+at /.test(line)) ?? [];
    const text = [`${object ? `${object}: ` : ""}${message}`, ...frames].join("\n");
    logger()[level](text);
  };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
