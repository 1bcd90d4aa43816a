// Keeps certificates and registrations current: after each change to one of them, and at intervals.
import { watchOne } from "../cache/watch-one.ts";
import type { Client } from "../client/client.ts";
import type { Connection } from "../client/connection.ts";
import { ApiError, isConflict, isForbidden } from "../client/errors.ts";
import { classify, type Faults, isClusterFault, OwnFault } from "../events/faults.ts";
import type { EventStream } from "../events/stream.ts";
import { CustomResourceDefinition } from "../kinds/control-plane.ts";
import { Secret } from "../kinds/core.ts";
import type { Kind } from "../resource/kind.ts";
import { backoffDelay, conflictDelay } from "../time/backoff.ts";
import { abortable, sleep } from "../time/clock.ts";
import type { CertificateSource } from "./certificates.ts";
import type { Configuration } from "./configuration.ts";
import type { ConversionKeys } from "./conversion-keys.ts";
import type { ConversionDefinition } from "./conversion.ts";
import { type Endpoint, homeOf, type WebhookServerOptions } from "./endpoint.ts";
import { complaintOf, describeEndpoint, probe, type ProbeResult } from "./probe.ts";
import type { Registrar } from "./registrar.ts";
import type { Rewrites } from "./rewrites.ts";
import type { WebhookServer } from "./server.ts";

/** What is kept up. */
export interface UpkeepParts {
  readonly connection: Connection;
  readonly client: Client;
  readonly events: EventStream;
  readonly faults: Faults;
  readonly options: WebhookServerOptions;
  readonly endpoint: Endpoint;
  readonly conversions: readonly ConversionDefinition[];
  readonly registrar: Registrar;
  readonly rewrites: Rewrites;
  readonly keyrings: readonly ConversionKeys[];
  readonly certificates: CertificateSource;
  readonly server: WebhookServer;
}

// Between two passes, so that a program which keeps writing causes no storm of reads.
const SHORTEST_PAUSE = 20;

/** The loop, and how far it has come. */
export class Upkeep {
  /** Whether the server has a certificate. A Pod is ready from then on, since nothing reaches it before that. */
  isServing = false;
  /** Resolves once the installed CRDs name the operator for their conversions. */
  readonly converting: Promise<void>;
  /** Resolves once the API server has been seen to call the operator by its rules. */
  readonly inForce: Promise<void>;
  readonly #parts: UpkeepParts;
  readonly #stop = new AbortController();
  readonly #unwatch: (() => void)[] = [];
  #probingSince: number | undefined;
  #ended: Promise<void> = Promise.resolve();
  #stage: "unreached" | "reached" | "in-force" = "unreached";
  #presented: string | undefined;
  #wake = (): void => undefined;
  #onConverting!: () => void;
  #onInForce!: () => void;

  constructor(parts: UpkeepParts) {
    this.#parts = parts;
    this.converting = new Promise((resolve) => (this.#onConverting = resolve));
    this.inForce = new Promise((resolve) => (this.#onInForce = resolve));
    if (parts.conversions.length === 0) this.#onConverting();
  }

  start(): void {
    const { registrar, conversions, keyrings, endpoint, options } = this.#parts;
    for (const { kind, name } of registrar.all) this.#watch(kind, name);
    for (const { name } of conversions) this.#watch(CustomResourceDefinition, name);
    for (const { name, namespace } of keyrings) this.#watch(Secret, name, namespace);
    if (endpoint.type === "service" && !options.certificates)
      this.#watch(Secret, endpoint.name, endpoint.namespace);
    this.#ended = this.#loop();
  }

  async stop(): Promise<void> {
    this.#stop.abort(new Error("The operator has stopped"));
    for (const unwatch of this.#unwatch) unwatch();
    await this.#ended;
  }

  async #loop(): Promise<void> {
    const { faults, certificates, rewrites } = this.#parts;
    const { signal } = this.#stop;
    for (let [setbacks, conflicts] = [0, 0]; !signal.aborted;) {
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      let delay = certificates.interval;
      try {
        const isDone = await this.#pass(signal);
        [setbacks, conflicts] = [isDone ? 0 : setbacks + 1, 0];
        if (isDone) faults.clear(this);
        else delay = Math.min(delay, backoffDelay({ first: 10, longest: 2000 }, setbacks));
      } catch (error) {
        if (signal.aborted) return;
        // oxlint-disable-next-line no-useless-assignment -- the next turn reads it
        if (isConflict(error)) delay = conflictDelay(++conflicts);
        else {
          this.#report(error);
          delay = Math.min(delay, backoffDelay({ first: 100, longest: 5000 }, ++setbacks));
        }
      }
      const timer = setTimeout(this.#wake, Math.min(delay, rewrites.nextDue));
      await abortable(Promise.all([woken, sleep(SHORTEST_PAUSE, signal)]), signal).catch(() => undefined);
      clearTimeout(timer);
    }
  }

  /** Says whether there is nothing left to wait for. */
  async #pass(signal: AbortSignal): Promise<boolean> {
    const { registrar, keyrings, certificates, server } = this.#parts;
    // A registration that cannot be read must not keep a certificate from being served or renewed.
    const [registered, keyed] = await Promise.allSettled([
      registrar.read(signal),
      Promise.all(keyrings.map((keyring) => keyring.refresh(signal))),
    ]);
    if (keyed.status === "rejected") {
      if (isForbidden(keyed.reason)) this.#report(keyed.reason);
      if (!this.isServing && !(await this.#servesWithoutKeys(keyed.reason, signal))) throw keyed.reason;
    }
    const current = await certificates.current(signal);
    if (current.serving.cert !== this.#presented) server.present(current.serving);
    this.#presented = current.serving.cert;
    this.isServing = true;
    if (registered.status === "rejected") throw registered.reason;

    if (await registrar.writeConversions(registered.value, current, signal)) this.#onConverting();
    await registrar.writeConfigurations(registered.value, current, {
      isReached: this.#stage !== "unreached",
      signal,
    });
    certificates.registered();
    if (keyed.status === "rejected") throw keyed.reason;
    return this.#stage === "in-force" || this.#confirm(signal);
  }

  // Roles that lack the keys, as an earlier release's do, must not make a kind unreadable. But a conversion that needs
  // a key then fails, so this replica stays unready, and stalls the rollout, for as long as another one answers.
  async #servesWithoutKeys(error: unknown, signal: AbortSignal): Promise<boolean> {
    const { conversions, registrar } = this.#parts;
    if (!isForbidden(error)) return false;
    if (!conversions.some(({ isSensitive }) => isSensitive)) return true;
    return (await this.#probe(registrar.all[0], signal)).type !== "arrived";
  }

  #report(error: unknown): void {
    const { faults, endpoint } = this.#parts;
    if (isForbidden(error) && endpoint.type === "service") {
      const fix = "Or apply this release's `trimtab manifests`, whose roles have all that the webhooks need.";
      faults.report(this, new OwnFault(classify(error).fault, `${error.message} ${fix}`));
    } else {
      faults.report(
        this,
        error instanceof ApiError ? error : new OwnFault("the webhooks are not in force", error),
      );
    }
  }

  async #confirm(signal: AbortSignal): Promise<boolean> {
    const { registrar, endpoint, events } = this.#parts;
    const since = (this.#probingSince ??= performance.now());
    for (const configuration of registrar.needed) {
      const result = await this.#probe(configuration, signal);
      const complaint = complaintOf(result, endpoint, performance.now() - since);
      if (complaint) throw new Error(complaint);
      if (result.type !== "arrived") return false;
      if (this.#stage === "reached" && !registrar.isInForce(result.digest)) return false;
    }
    if (this.#stage === "unreached") {
      this.#stage = "reached";
      this.#wake();
      return false;
    }
    this.#stage = "in-force";
    events.log().info(`The API server calls the webhooks at ${describeEndpoint(endpoint)}`);
    this.#onInForce();
    return true;
  }

  // The server's refusal speaks only of a ConfigMap, and would not tell anyone that nothing is being checked.
  async #probe(configuration: Configuration, signal: AbortSignal): Promise<ProbeResult> {
    const { client, endpoint, connection } = this.#parts;
    const namespace = homeOf(endpoint, connection);
    try {
      return await probe(client, configuration, { namespace, signal });
    } catch (error) {
      if (!(error instanceof ApiError) || isClusterFault(error) || isConflict(error)) throw error;
      throw new Error(
        `The webhooks' rules wait for a dry run of a ConfigMap in ${namespace}, which was refused. That namespace ` +
          `must exist, and the operator's roles and the cluster's policies must allow it. ${error.message}`,
        { cause: error },
      );
    }
  }

  #watch(kind: Kind, name: string, namespace?: string): void {
    this.#unwatch.push(
      watchOne(this.#parts.connection, { kind, namespace, name, metadataOnly: true }, () => this.#wake()),
    );
  }
}
