import type { Questions, Request, ServerMessage, SubjectFilter, Welcome } from "../messages/index.ts";
import { resultSchemas } from "../schema/message.ts";
import { describeProblem } from "../schema/problem.ts";
import { type Connection, type GatewayAddress, openConnection, type SocketClass } from "./connection.ts";
import { GatewayError, type GatewayErrorCode } from "./error.ts";
import { Follower, type FollowOptions } from "./follow.ts";
import { type GatewayMirror, MirrorTables } from "./mirror.ts";

/** How to reach a gateway. */
export interface GatewayClientOptions {
  /** A function is asked before each attempt, since a restarted operator may have a new port and token. */
  readonly address: GatewayAddress | (() => GatewayAddress | Promise<GatewayAddress>);
  readonly WebSocket: SocketClass;
  /** How long to wait for the welcome: 5,000 ms by default. */
  readonly greetingTimeout?: number | undefined;
}

/** How a client stands with its gateway. */
export type ClientStatus =
  | { readonly state: "connecting" }
  /** It is `silent` while the gateway's heartbeats are overdue, as when its process is frozen. */
  | { readonly state: "connected"; readonly welcome: Welcome; readonly silent?: boolean }
  /** It will try again, in `retryIn` milliseconds. */
  | { readonly state: "disconnected"; readonly error: GatewayError; readonly retryIn: number }
  /** It was closed, or refused in a way that trying again cannot mend. */
  | { readonly state: "closed"; readonly error: GatewayError };

interface Subscription {
  readonly target: Follower | MirrorTables;
  request(welcome: Welcome): Request;
}

interface Waiter<Value> {
  resolve(value: Value): void;
  reject(error: GatewayError): void;
}

const FINAL: readonly GatewayErrorCode[] = [
  "token",
  "protocol",
  "forbidden",
  "address",
  "malformed",
  "too-large",
  "closed",
];
const FIRST_RETRY = 100;
const LONGEST_RETRY = 3000;
const MISSED_HEARTBEATS = 4;
const LAST_LOOK = 250;
const UNSTATED_HEARTBEAT = 10_000;

/** A connection to a gateway that mends itself. It connects at once, and lives until `close()`. */
export class GatewayClient {
  readonly #options: GatewayClientOptions;
  readonly #listeners = new Set<(status: ClientStatus) => void>();
  readonly #subscriptions = new Map<number, Subscription>();
  readonly #questions = new Map<number, Waiter<unknown>>();
  readonly #waiting: Waiter<Welcome>[] = [];
  /** For each address that has welcomed this client, the gateway's own port. Anyone may listen there next. */
  readonly #ports = new Map<string, number | undefined>();
  #status: ClientStatus = { state: "connecting" };
  #connection: Connection | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #silence: ReturnType<typeof setTimeout> | undefined;
  #heard: number | undefined;
  #skew = 0;
  #failures = 0;
  #lastId = 0;

  constructor(options: GatewayClientOptions) {
    this.#options = options;
    void this.#connect();
  }

  get status(): ClientStatus {
    return this.#status;
  }

  /** The time on the gateway's clock. */
  now(): number {
    return Date.now() + this.#skew;
  }

  /** When the gateway last said anything, by its own clock. */
  get heard(): number | undefined {
    return this.#heard;
  }

  /** Hears each change of `status`. Returns the function that ends this. */
  onStatus(listener: (status: ClientStatus) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Resolves when connected. Rejects with a `GatewayError` if the next attempt fails, though the client tries on. */
  ready(): Promise<Welcome> {
    const status = this.#status;
    if (status.state === "connected") return Promise.resolve(status.welcome);
    if (status.state === "closed") return Promise.reject(status.error);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Asks one question. It is never sent twice: if the connection is lost first, it rejects. */
  async ask<Type extends keyof Questions>(
    type: Type,
    params: Questions[Type]["params"],
  ): Promise<Questions[Type]["result"]> {
    while (this.#status.state !== "connected") await this.ready();
    const id = ++this.#lastId;
    const answer = await new Promise((resolve, reject) => {
      this.#connection?.send({ type, id, params } as Request);
      this.#questions.set(id, { resolve, reject });
    });
    const parsed = resultSchemas[type].safeParse(answer);
    if (parsed.success) return parsed.data;
    throw new GatewayError(
      "malformed",
      `Cannot read the gateway's answer (${describeProblem(parsed.error)}).`,
    );
  }

  /** Follows history as it is made. Returns the function that ends this. */
  follow(options: FollowOptions): () => void {
    const id = ++this.#lastId;
    const target = new Follower(options);
    this.#subscribe(id, {
      target,
      request: ({ gateway }) => ({ type: "follow", id, params: target.resume(gateway) }),
    });
    return () => this.#cancel(id);
  }

  /** Keeps a copy of the gateway's state. The filter narrows its objects, and the diagnoses of objects. */
  mirror(filter: SubjectFilter = {}): GatewayMirror {
    const id = ++this.#lastId;
    const target = new MirrorTables(() => this.#cancel(id));
    this.#subscribe(id, { target, request: () => ({ type: "mirror", id, params: filter }) });
    return target;
  }

  close(): void {
    clearTimeout(this.#retry);
    const error = new GatewayError("closed", "The client was closed.");
    if (this.#connection) this.#connection.end(error);
    else this.#lose(error);
  }

  #subscribe(id: number, subscription: Subscription) {
    if (this.#status.state === "closed") return subscription.target.fail(this.#status.error, true);
    this.#subscriptions.set(id, subscription);
    if (this.#status.state === "connected")
      this.#connection?.send(subscription.request(this.#status.welcome));
  }

  #cancel(id: number) {
    this.#subscriptions
      .get(id)
      ?.target.fail(new GatewayError("closed", "The subscription was stopped."), true);
    if (this.#subscriptions.delete(id) && this.#status.state === "connected") {
      this.#connection?.send({ type: "cancel", id });
    }
  }

  async #connect() {
    const { address, WebSocket, greetingTimeout } = this.#options;
    try {
      // Always awaited, so that the caller has added its listeners before the first failure.
      const found = await (async () => (typeof address === "function" ? address() : address))();
      if (this.#status.state === "closed") return;
      this.#connection = openConnection(
        WebSocket,
        { url: found.url, token: found.token, port: this.#ports.get(found.url), greetingTimeout },
        (message) => this.#receive(message, found.url),
        (error) => this.#lose(error),
      );
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      this.#lose(error instanceof GatewayError ? error : new GatewayError("unreachable", message));
    }
  }

  #receive(message: ServerMessage, url: string) {
    if (message.type === "welcome") {
      this.#ports.set(url, message.port);
      this.#skew = message.time - Date.now();
      this.#greet(message);
    }
    this.#noteLife();
    if (
      message.type === "welcome" ||
      message.type === "heartbeat" ||
      message.type === "proof" ||
      message.type === "refused"
    )
      return;
    const target = this.#subscriptions.get(message.id)?.target;
    const question = this.#questions.get(message.id);
    this.#questions.delete(message.id);
    if (message.type === "result") question?.resolve(message.result);
    else if (message.type === "entries" && target instanceof Follower) target.apply(message);
    else if (message.type === "rows" && target instanceof MirrorTables) target.apply(message);
    else if (message.type === "error") {
      const error = new GatewayError(message.code, message.message);
      this.#subscriptions.delete(message.id);
      question?.reject(error);
      target?.fail(error, true);
    }
  }

  #noteLife() {
    if (this.#status.state !== "connected") return;
    const { welcome, silent } = this.#status;
    this.#heard = this.now();
    clearTimeout(this.#silence);
    const fallSilent = () => this.#setStatus({ state: "connected", welcome, silent: true });
    this.#silence = setTimeout(
      // It may be this process that was held up, and has yet to read what has arrived.
      () => (this.#silence = setTimeout(fallSilent, LAST_LOOK)),
      MISSED_HEARTBEATS * (welcome.heartbeat ?? UNSTATED_HEARTBEAT),
    );
    if (silent) this.#setStatus({ state: "connected", welcome });
  }

  #greet(welcome: Welcome) {
    this.#failures = 0;
    for (const subscription of this.#subscriptions.values()) {
      const request = subscription.request(welcome);
      // A follower that is told of a restart may stop itself, or close the client.
      if (this.#subscriptions.has(request.id)) this.#connection?.send(request);
    }
    if (this.#status.state === "closed") return;
    for (const waiter of this.#waiting.splice(0)) waiter.resolve(welcome);
    this.#setStatus({ state: "connected", welcome });
  }

  #lose(error: GatewayError) {
    if (this.#status.state === "closed") return;
    this.#connection = undefined;
    clearTimeout(this.#silence);
    for (const waiter of [...this.#questions.values(), ...this.#waiting.splice(0)]) waiter.reject(error);
    this.#questions.clear();
    const final = FINAL.includes(error.code);
    const subscriptions = [...this.#subscriptions.values()];
    if (final) {
      this.#subscriptions.clear();
      this.#setStatus({ state: "closed", error });
    } else {
      const ceiling = Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** this.#failures++);
      const retryIn = Math.round(ceiling * (0.75 + Math.random() / 4));
      this.#retry = setTimeout(() => void this.#connect(), retryIn);
      this.#setStatus({ state: "disconnected", error, retryIn });
    }
    for (const { target } of subscriptions) target.fail(error, final);
  }

  #setStatus(status: ClientStatus) {
    this.#status = status;
    for (const listener of this.#listeners) listener(status);
  }
}
