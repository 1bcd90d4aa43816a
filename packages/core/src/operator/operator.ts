import { kindId } from "../cache/key.ts";
import { Client } from "../client/client.ts";
import { planning } from "../client/dry-run-guard.ts";
import { defaultLogger } from "../events/logger.ts";
import { Redactor } from "../redaction/redactor.ts";
import { describeError } from "../events/serialize.ts";
import { definitionOf, type Controller } from "../definition/definition.ts";
import { checkName } from "../definition/identity.ts";
import type { Kind } from "../resource/kind.ts";
import { isResource, onePerCrd, type Resource } from "../resource/resource.ts";
import { abortable } from "../time/clock.ts";
import { Manager } from "./manager.ts";
import { checkMayStart } from "./loading.ts";
import {
  checkControllers,
  checkRunOptions,
  checkVersions,
  webhooksOf,
  type EnqueueOptions,
  type OperatorOptions,
  type RunOptions,
} from "./options.ts";
import { exit, type Guarded, guardProcess } from "./process.ts";
import { checkRules } from "./rule.ts";
import { settingsOf } from "./settings.ts";

/** Controllers that run together, on shared watches. */
export interface Operator extends AsyncDisposable {
  readonly name: string;
  readonly controllers: readonly Controller[];
  /** The resources of its controllers and webhooks whose status is Trimtab's: the CRDs to install. */
  readonly resources: readonly Resource[];
  /** @internal What `createOperator` was given. Tools read it through `describeOperator`. */
  readonly "~options": OperatorOptions;
  /** @internal Has it answer for the process's uncaught errors as `run` does, for the `trimtab` command. */
  "~guard"(): void;
  /** The uncached client, for code outside any handler. It is there from the start until the stop. */
  readonly client: Client;
  /** Whether this replica runs the controllers now. Without leader election it does from its start to its stop. */
  readonly isLeader: boolean;
  /**
   * Asks for a run of one object, from a timer, an HTTP hook or a message. Says whether a controller knows the
   * object. One that none knows yet is run when it appears, as all are at the start. A standby says no.
   */
  enqueue(kind: Kind, name: string, options: EnqueueOptions): boolean;
  /**
   * Runs until SIGTERM or SIGINT, drains, and exits the process with 0. A second signal cuts the draining
   * short. If it cannot start, or an error is thrown that nobody catches, it logs why and exits with 1. A promise
   * that a handler did not await fails only that handler's run.
   */
  run(options?: RunOptions): Promise<never>;
  /**
   * Starts without touching the process, and without waiting for the cluster. It rejects only for a mistake
   * that waiting cannot mend, such as a missing kubeconfig.
   */
  start(options?: RunOptions): Promise<void>;
  /** Resolves once every watch has synced and every webhook is in force. Rejects if the operator stops before that. */
  ready(options?: { signal?: AbortSignal }): Promise<void>;
  /** Lets the runs in progress end, and closes everything. The operator can then be started again. */
  stop(): Promise<void>;
}

/** Defines an operator. Nothing happens until it is run or started. */
export function createOperator(options: OperatorOptions): Operator {
  const { name, controllers, rules, webhooks: declared, ...defaults } = options;
  checkName(name, "The operator's name");
  checkRunOptions(defaults);
  checkRules(rules);
  if (!Array.isArray(controllers))
    throw new TypeError("An operator needs controllers: a list of what defineController returns.");
  const definitions = controllers.map(definitionOf);
  checkControllers(definitions);
  const kinds = new Set(definitions.map(({ kind }) => kind));
  const webhooks = webhooksOf(options);
  const served = [...kinds, ...(declared ?? []).map(({ kind }) => kind)];
  const resources = onePerCrd(served.filter(isResource).filter((resource) => resource.managesStatus));
  checkVersions(resources, webhooks);

  let manager: Promise<Manager> | undefined;
  let current: Manager | undefined;
  let stopping: Promise<void> | undefined;

  async function launch(overrides: RunOptions): Promise<Manager> {
    const settings = settingsOf(defaults, overrides, process.env);
    const logger = settings.logger ?? (await defaultLogger());
    return (current = await Manager.start({ ...settings, logger, name, definitions, resources, webhooks }));
  }

  async function start(overrides: RunOptions = {}): Promise<void> {
    checkMayStart(name);
    if (stopping) await stopping;
    if (manager)
      throw new Error(`The ${name} operator is already running. Stop it before starting it again.`);
    const launched = (manager = launch(overrides));
    try {
      await launched;
    } catch (error) {
      if (manager === launched) manager = undefined;
      throw error;
    }
  }

  function stop(): Promise<void> {
    const running = manager;
    manager = undefined;
    if (running) {
      stopping = running
        .then(
          (started) => started.stop(),
          () => undefined,
        )
        .finally(() => (stopping = current = undefined));
    }
    return stopping ?? Promise.resolve();
  }

  async function ready({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    if (!manager) throw new Error(`The ${name} operator is not running. Call start() before ready().`);
    const synced = manager.then((started) => started.ready);
    return signal ? abortable(synced, signal) : synced;
  }

  // For when there is no manager to say it.
  async function logError(
    error: unknown,
    overrides: RunOptions = {},
    redactor = new Redactor(),
  ): Promise<void> {
    const logger = overrides.logger ?? defaults.logger ?? (await defaultLogger());
    logger.error({}, describeError(error, redactor).message);
  }

  const guarded: Guarded = {
    stop,
    report: async (error, suspect, isFatal) =>
      current ? current.reportUncaught(error, suspect, isFatal) : logError(error, {}, suspect?.redactor()),
  };

  async function run(overrides: RunOptions = {}): Promise<never> {
    guardProcess(guarded);
    let running: Promise<Manager> | undefined;
    const signalled = new Promise<void>((resolve) => {
      let signals = 0;
      const onSignal = (): void =>
        ++signals === 1 ? resolve() : void running?.then((started) => started.interrupt());
      process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
    });
    try {
      await start(overrides);
      running = manager;
    } catch (error) {
      await logError(error, overrides);
      return exit(1);
    }
    // Idle connections and signal handlers do not keep Node alive.
    setInterval(() => undefined, 2 ** 30);
    await signalled;
    await stop();
    return exit(0);
  }

  function enqueue(kind: Kind, objectName: string, where: EnqueueOptions): boolean {
    if (![...kinds].some((own) => kindId(own) === kindId(kind ?? {}))) {
      throw new TypeError(
        `The ${name} operator has no controller of ${kind?.kind}, so it cannot enqueue one.`,
      );
    }
    if (typeof where?.reason !== "string" || (kind.scope !== "Cluster" && !where.namespace)) {
      const namespace = kind.scope === "Cluster" ? "" : 'namespace: "shop", ';
      throw new TypeError(
        `Say where the object is and why it should run: enqueue(${kind.kind}, name, { ${namespace}reason: "…" }).`,
      );
    }
    return current?.controllers.enqueue(kind, objectName, where) ?? false;
  }

  return {
    name,
    controllers: definitions,
    resources,
    "~options": options,
    "~guard": () => guardProcess(guarded),
    get client() {
      const planned = planning.getStore();
      if (planned instanceof Client) return planned;
      if (current) return current.client;
      throw new Error(`The ${name} operator has no client while it is not running. Await start() first.`);
    },
    get isLeader() {
      return current?.replica.leads ?? false;
    },
    enqueue,
    run,
    start,
    ready,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
