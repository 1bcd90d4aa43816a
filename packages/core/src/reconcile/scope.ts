// The lifetime of one run: its signal, the calls that it has in progress, and the gate that closes at its end.
import { setMaxListeners } from "node:events";
import { keyFor, kindId } from "../cache/key.ts";
import { Client } from "../client/client.ts";
import { isConflict, isFailedTest } from "../client/contention.ts";
import { ApiError } from "../client/errors.ts";
import type { ApiRequest, ApiResponse, Channel } from "../client/request.ts";
import { issuedToken } from "../client/subresource.ts";
import type { RunRef } from "../events/event.ts";
import { describeError } from "../events/serialize.ts";
import type { Kind } from "../resource/kind.ts";
import { isSecret } from "./applied.ts";
import type { Environment, Memory } from "./environment.ts";
import { type Interruption } from "./outcome.ts";
import { Pending } from "./pending.ts";

type WriteVerb = "create" | "update" | "patch" | "apply" | "delete";

/** One run's way to the cluster. */
export class Scope {
  readonly env: Environment;
  readonly memory: Memory;
  readonly ref: RunRef;
  readonly pending = new Pending();
  /** For the handler, and for what is done on its behalf. It refuses calls once the run has ended. */
  readonly client: Client;
  /** For what the runtime writes after the handler, such as the status of a run that timed out. */
  readonly closingClient: Client;
  /** Resolves if the run is cut short. */
  readonly interrupted: Promise<Interruption>;
  /** How many writes the server accepted. */
  writes = 0;
  /** The last request that lost a race. */
  conflicted: ApiRequest | undefined;
  /** Whether the run changed something after it had relied on it. */
  outdated = false;
  #reliedOn: Set<string> | undefined;
  #foundAbsent: Set<string> | undefined;
  readonly #abort = new AbortController();
  #interrupt!: (reason: Interruption) => void;
  #ended = false;

  constructor(env: Environment, memory: Memory, ref: RunRef) {
    this.env = env;
    this.memory = memory;
    this.ref = ref;
    this.interrupted = new Promise((resolve) => (this.#interrupt = resolve));
    setMaxListeners(0, this.signal);
    const defaults = { fieldManager: env.identity.fieldManager, namespace: ref.object.namespace };
    this.client = new Client(this.#channel(this.signal, true), defaults);
    this.closingClient = new Client(this.#channel(env.closing, false), defaults);
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** Cuts the run short. The handler cannot be killed, but nothing that it asks for is done any more. */
  interrupt(reason: Interruption): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#interrupt(reason);
    this.#abort.abort(reason);
  }

  end(): void {
    this.#ended = true;
  }

  /** Throws once the run has ended. */
  checkOpen(call: string): void {
    if (!this.#ended) return;
    const why = this.signal.aborted ? ` (${(this.signal.reason as Error).message})` : "";
    throw new Error(
      `${call} was refused, because its run has ended${why}. Await every call before the handler returns, ` +
        `and stop when ctx.signal is aborted.`,
    );
  }

  /** Runs one of the context's asynchronous calls. The run does not end before it has settled. */
  call<T>(name: string, perform: () => Promise<T>): Promise<T> {
    const start = async (): Promise<T> => {
      try {
        this.checkOpen(name);
      } catch (error) {
        // Work that was left running may have nobody to hand its error to.
        if (!this.signal.aborted) this.env.events.log(this.ref).warn((error as Error).message);
        throw error;
      }
      return perform();
    };
    return this.pending.handOut(start());
  }

  /** Has a Secret's values, or a token that the server issued, redacted from now on. */
  learn(kind: Kind, body: unknown): void {
    if (isSecret(kind)) this.env.events.redactor.learn(body);
    const token = issuedToken(body);
    if (token) this.env.events.redactor.learn({ stringData: { token } });
  }

  /** Whether a kind is optional and not served. When that changes, the object runs again. */
  isAbsent(kind: Kind): boolean {
    if (!this.env.definition.optional.has(kindId(kind))) return false;
    (this.memory.topics ??= new Set()).add(kindId(kind));
    const absent = this.env.cache.of(kind).served === false;
    if (absent) (this.#foundAbsent ??= new Set()).add(kindId(kind));
    return absent;
  }

  /** Whether this run has at some point been told that a kind is not served. */
  foundAbsent(kind: Kind): boolean {
    return this.#foundAbsent?.has(kindId(kind)) ?? false;
  }

  /** Has the object run again when the operator begins or ceases to work in a namespace, or in any. */
  dependOnNamespace(namespace: string | undefined): void {
    if (!this.env.followsNamespaces || namespace === undefined || namespace === this.ref.object.namespace)
      return;
    (this.memory.topics ??= new Set()).add(namespace);
  }

  /** If the run goes on to write this object, it is `outdated`: its own writes would not run it again. */
  relyOn(kind: Kind, key: string): void {
    (this.#reliedOn ??= new Set()).add(`${kindId(kind)} ${key}`);
  }

  /** Notes a write that was not needed. */
  skipped(verb: WriteVerb, target: Pick<ApiRequest, "kind" | "namespace" | "name" | "subresource">): void {
    this.#report(verb, target, "skipped", this.env.clock.now());
  }

  #channel(signal: AbortSignal, gated: boolean): Channel {
    const prepare = (request: ApiRequest): ApiRequest => {
      if (gated) this.checkOpen(`A ${request.verb} of ${request.kind.kind}`);
      return { ...request, signal: request.signal ? AbortSignal.any([signal, request.signal]) : signal };
    };
    return {
      namespace: this.env.channel.namespace,
      send: async (request) => this.#send(prepare(request)),
      watch: async (request) => this.#learning(request.kind, await this.env.channel.watch(prepare(request))),
      log: async (request) => this.env.channel.log(prepare(request)),
    };
  }

  async *#learning<T extends { object: unknown }>(kind: Kind, events: AsyncIterable<T>): AsyncIterable<T> {
    for await (const event of events) {
      this.learn(kind, event.object);
      yield event;
    }
  }

  async #send(request: ApiRequest): Promise<ApiResponse> {
    const verb = writeVerbOf(request);
    const started = this.env.clock.now();
    this.learn(request.kind, request.body);
    try {
      const response = await this.env.cache.send(request, this.memory);
      this.learn(request.kind, response.body);
      if (verb) {
        this.writes++;
        if (this.#reliedOn?.has(`${kindId(request.kind)} ${keyFor(request.namespace, request.name ?? "")}`)) {
          this.outdated = true;
        }
        this.#report(verb, request, "written", started);
      }
      return response;
    } catch (error) {
      if (!verb) throw error;
      if (!(error instanceof ApiError) || error.transient) this.memory.unsure = true;
      if (isConflict(error)) this.conflicted = request;
      const lost = isConflict(error) || (request.patchType === "json" && isFailedTest(error));
      this.#report(verb, request, lost ? "conflict" : "failed", started, lost ? undefined : error);
      throw error;
    }
  }

  #report(
    verb: WriteVerb,
    {
      kind,
      namespace,
      name = "",
      subresource,
    }: Pick<ApiRequest, "kind" | "namespace" | "name" | "subresource">,
    outcome: "written" | "skipped" | "conflict" | "failed",
    started: number,
    error?: unknown,
  ): void {
    const { events, clock } = this.env;
    if (!events.detailed) return;
    events.emit({
      type: "write",
      run: this.ref,
      verb,
      target: { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name, subresource },
      outcome,
      duration: clock.now() - started,
      ...(error !== undefined && { error: describeError(error, events.redactor) }),
    });
  }
}

function writeVerbOf({ verb, patchType, query }: ApiRequest): WriteVerb | undefined {
  if (verb === "get" || verb === "list" || verb === "watch" || query?.dryRun) return undefined;
  return patchType === "apply" ? "apply" : verb;
}
