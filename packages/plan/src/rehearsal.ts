// Runs an operator's controllers in a sandbox until nothing more is due.
import { setTimeout as sleep } from "node:timers/promises";
import type { ApiError, Kind, KubeObject, Operator } from "@trimtab/core";
import { type ApiRequest, type Channel, kindId } from "@trimtab/core/client";
import type { OperatorDescription } from "@trimtab/core/description";
import { connectorOf, type Loop, runDry } from "@trimtab/core/plan";
import { EventStream } from "@trimtab/core/recorder";
import type { RunRef } from "@trimtab/protocol/record";
import type { Account } from "./account.ts";
import { type Blockade, withoutNetwork } from "./network.ts";
import { OtherClusters } from "./other-clusters.ts";
import { lacksPermission } from "./sandbox/excuses.ts";
import { Planned } from "./sandbox/planned.ts";
import { type Forecast, Sandbox, type SandboxHost } from "./sandbox/sandbox.ts";
import { Turns } from "./turns.ts";

/** What a rehearsal is made from. */
export interface RehearsalOptions extends Pick<SandboxHost, "supposes" | "checkerOf"> {
  readonly operator: Operator;
  readonly connection: Channel;
  /** The address that `connection` leads to. */
  readonly server: string;
  readonly network: boolean;
  readonly signal: AbortSignal | undefined;
  readonly isInScope: (object: KubeObject) => boolean;
  readonly onProgress: ((tally: { done: number; total: number }) => void) | undefined;
}

const POLL = 10;
const WAY_ROUND = "Leave that out when ctx.dryRun is true, or allow the network if it is harmless";

/** The sandboxes of one plan, and all that has run in them. */
export class Rehearsal {
  /** That of the operator's own cluster. */
  readonly sandbox: Sandbox;
  readonly turns: Turns;
  /** What could not be planned, beyond single objects. */
  readonly gaps = new Set<string>();
  /** Why the cache could not list a kind, by its id. */
  readonly unlisted = new Map<string, ApiError>();
  /** Of the last write that was recorded outside any run, as a supposed edit is. */
  lastForecast: Forecast = {};
  readonly #options: RehearsalOptions;
  readonly #others: OtherClusters;

  constructor(options: RehearsalOptions) {
    const { connection, server, supposes, checkerOf, isInScope } = options;
    this.#options = options;
    const host: SandboxHost = {
      supposes,
      checkerOf,
      writing: ({ caller }) => {
        const halt = this.#accountOf(caller?.run)?.halt;
        if (halt) throw new Error(halt.message);
      },
      wrote: (request, forecast) => {
        const { caller, origin, kind } = request;
        if (!forecast.isIdle) this.#others.wrote(request);
        const account = this.turns.of(caller?.run);
        if (account && origin) account.wrote(forecast);
        else if (origin) this.lastForecast = forecast;
        else if (!forecast.isIdle)
          this.gaps.add(
            `A ${kind.kind} is written outside ctx, as through operator.client. That write is not shown.`,
          );
      },
      failed: (request, error) => this.#failed(request, error),
    };
    const planned = new Planned();
    this.sandbox = new Sandbox(connection, host, planned);
    this.#others = new OtherClusters({ server, planned, host });
    this.turns = new Turns((cluster, owner) => this.#others.plannedIn(cluster, owner), isInScope);
  }

  /** Plans the objects of one shard, or of an operator that has none. */
  async run(where: Pick<OperatorDescription, "namespaces" | "shard">): Promise<void> {
    const { operator, connection, signal } = this.#options;
    const { turns, sandbox: channel } = this;
    const events = new EventStream(() => undefined);
    events.redactor.home = channel.namespace;
    events.instrument = { run: ({ run }, proceed) => this.#guarded(run, proceed) };
    events.subscribe((event) => {
      if (event.type !== "run-ended") return;
      const account = this.#accountOf(event.run.id);
      if (event.record) turns.ended(event.record);
      else account?.giveUp("Unrecorded", "Its run could not be recorded");
    });
    const isByLabel = where.namespaces !== undefined && "labels" in where.namespaces;
    const connect = this.#others.sandboxed(connectorOf({ name: operator.name, connection, events }));
    await runDry({ ...where, operator, channel, connect, events, feature: turns.feature }, async () => {
      do {
        await sleep(POLL, undefined, { signal });
        const unlisted = isByLabel && this.unlisted.get("v1/Namespace");
        if (unlisted) throw unlisted;
        this.#tellProgress();
      } while (!turns.loops.every((loop) => this.#isSettled(loop)));
      turns.conclude();
      for (const loop of turns.loops.splice(0)) if (!loop.isRunning) this.#explain(loop);
    });
  }

  // A handler that has caught another cluster's failure goes on with a wrong picture.
  #accountOf(run: string | undefined): Account | undefined {
    const account = this.turns.of(run);
    if (!account) return undefined;
    for (const cluster of account.clusters) {
      const fault = this.#others.faultOf(cluster, account.object);
      if (fault) account.giveUp(fault.transient ? "ClusterUnreachable" : fault.reason, fault.message);
    }
    return account;
  }

  #guarded<T>(run: RunRef, proceed: () => T): T {
    const account = this.turns.of(run.id);
    return this.#options.network || !account ? proceed() : withoutNetwork(blockadeOf(account), proceed);
  }

  #failed({ verb, kind, path, caller }: ApiRequest, error: ApiError): void {
    // The cache mends these two by itself.
    if (verb === "list" && !caller && error.code !== 410 && error.reason !== "ResponseTooLarge")
      this.unlisted.set(kindId(kind), error);
    if (error.reason !== "NotInPlan" && !error.transient && !lacksPermission(error)) return;
    const account = this.#accountOf(caller?.run);
    // A handler that catches such an error goes on with a wrong picture.
    if (account) account.giveUp(error.reason, error.message);
    // This is how the runtime asks whether a deselected object is to be finalized.
    else if (verb === "get" && !path && this.turns.loops.length > 0) this.gaps.add(error.message);
  }

  #isSettled(loop: Loop): boolean {
    const { waiting, running } = loop.queue.depth;
    if (loop.isRunning) return waiting + running === 0;
    return loop.awaited.length > 0 && loop.awaited.every(({ kind }) => this.#errorOf(kind, loop));
  }

  // An optional kind that is not served is about to count as synced.
  #errorOf(kind: Kind, { host }: Loop): ApiError | undefined {
    const error = this.unlisted.get(kindId(kind));
    return error?.kindMissing && host.definition.optional.has(kindId(kind)) ? undefined : error;
  }

  #explain(loop: Loop): void {
    const errors = new Set(loop.awaited.map(({ kind }) => this.#errorOf(kind, loop)));
    const why = [...errors].map((error) =>
      error?.kindMissing
        ? `The cluster has the CRD of ${error.request.kind}, but does not serve ${error.request.apiVersion} yet. Install the new CRD first.`
        : error?.message,
    );
    this.gaps.add(`The ${loop.host.definition.name} controller could not be planned. ${why.join(" ")}`);
    this.turns.giveUp(loop, "Unreadable", "Its controller needs a kind that could not be listed");
  }

  #tellProgress(): void {
    const done = this.turns.accounts.size;
    const waiting = this.turns.loops.reduce((sum, { queue }) => sum + queue.depth.waiting, 0);
    if (done > 0) this.#options.onProgress?.({ done, total: done + waiting });
  }
}

function blockadeOf(account: Account): Blockade {
  const refuse = (reason: string, what: string): Error => {
    const message = `Its handler tried to ${what}, which a plan blocks. ${WAY_ROUND}`;
    account.giveUp(reason, message);
    return new Error(message);
  };
  return {
    refuse: (destination) => refuse("Network", `reach ${destination}`),
    // Its arguments may be secret.
    refuseProgram: (command) => refuse("Program", `start ${command.split(/\s/)[0]}`),
  };
}
