// The life of a call: credentials, attempts until the deadline, and the error if none succeeds.

import { Bag } from "../collections/bag.ts";
import { hasLargeInteger } from "../json/large-integers.ts";
import { diagnose, doubt, networkError, type Prober } from "./advice.ts";
import { type Credential, type Credentials, impersonating } from "./config/credentials.ts";
import type { Configuration } from "./config/load.ts";
import { Deadline } from "./deadline.ts";
import { checkDryRun, planning } from "./dry-run-guard.ts";
import { ApiError, messageOf } from "./errors.ts";
import { logLines } from "./log-stream.ts";
import { type ApiRequest, type ApiResponse, type Channel, isRead, type WatchEvent } from "./request.ts";
import { retryDelay } from "./retry.ts";
import { cleaner, readStatus } from "./status.ts";
import { withStoredIntegers } from "./stored-integers.ts";
import { iterate, type OpenStream } from "./stream.ts";
import { readBody } from "./transport/body.ts";
import type { Route } from "./transport/dial.ts";
import { type HttpRequest, type HttpResponse, NetworkError } from "./transport/http.ts";
import { type Liveness, Pool } from "./transport/pool.ts";
import type { Upgrade } from "./upgrade.ts";
import { parseWarnings, printWarning } from "./warnings.ts";
import { watchEvents } from "./watch-stream.ts";
import { decodeResponse, encodeRequest, parseJson } from "./wire.ts";

// An error may quote a whole object several times over.
const LONGEST_REFUSAL = 16 * 1024 * 1024;

interface Limits extends Liveness {
  readonly responseBytes: number;
  readonly defaultTimeout: number;
}

/** The channel that really reaches a server. */
export class ServerChannel implements Channel {
  readonly server: string;
  readonly namespace: string;
  readonly context: string | undefined;
  readonly place: Configuration["place"];
  onAttempt:
    | ((request: ApiRequest, method: string, host: string) => ((status?: number) => void) | undefined)
    | undefined;
  onWarning = printWarning;
  readonly #route: Route;
  readonly #destination: string;
  readonly #compresses: boolean;
  readonly #credentials: Credentials;
  readonly #lifetime: AbortController;
  readonly #limits: Limits;
  readonly #calls = new Bag<Deadline>();
  /** The newest first. The others have earlier client certificates, and last as long as their calls. */
  #pools: Pool[] = [];

  constructor(
    { route, cluster, namespace, context, place }: Configuration,
    credentials: Credentials,
    lifetime: AbortController,
    limits: Limits,
  ) {
    this.server = route.server.href.replace(/\/+$/, "");
    this.namespace = namespace;
    this.context = context;
    this.place = place;
    this.#route = route;
    this.#destination = route.proxy ? `${this.server} through the proxy ${route.proxy.host}` : this.server;
    this.#compresses = !cluster["disable-compression"];
    this.#credentials = credentials;
    this.#lifetime = lifetime;
    this.#limits = limits;
  }

  async send(request: ApiRequest): Promise<ApiResponse> {
    let http = encodeRequest(request);
    if (request.verb === "list" && this.#compresses) http = { ...http, gzip: true };
    const deadline = this.#begin(request);
    try {
      if (request.upgrade) return await this.#talk(request, request.upgrade, http, deadline);
      if (request.verb === "update" && http.body && hasLargeInteger(request.body)) {
        const read = async (get: ApiRequest): Promise<string> =>
          (
            await this.#call(get, encodeRequest(get), deadline, (response) =>
              this.#read(get, response, deadline),
            )
          ).text;
        http = { ...http, body: await withStoredIntegers(request, http.body, read) };
      }
      const { status, body } = await this.#call(request, http, deadline, (response) =>
        this.#read(request, response, deadline),
      );
      return { status, body };
    } finally {
      this.#finish(deadline);
    }
  }

  watch(request: ApiRequest): Promise<AsyncIterable<WatchEvent>> {
    return this.#stream(request, "watch", (stream) => watchEvents(stream, this.#limits.responseBytes));
  }

  log(request: ApiRequest): Promise<AsyncIterable<string>> {
    return this.#stream(request, "log", logLines);
  }

  close(): void {
    this.#lifetime.abort();
    for (const deadline of this.#calls) {
      deadline.end("closed");
      this.#calls.delete(deadline);
    }
    for (const pool of this.#pools.splice(0)) pool.close();
  }

  // Only the opening is ever tried again, and only if the server cannot have acted on it.
  async #talk(
    request: ApiRequest,
    upgrade: Upgrade,
    http: HttpRequest,
    deadline: Deadline,
  ): Promise<ApiResponse> {
    const { status, socket, body } = await this.#call(request, http, deadline, (accepted) => accepted);
    if (!socket) {
      body.destroy();
      const problem = `${this.#destination} answered ${status}, and opened no websocket. A proxy on the way must let upgrades through.`;
      throw new ApiError(request, problem, { code: status, reason: "InvalidResponse" });
    }
    try {
      return { status, body: await upgrade.talk({ socket, deadline, closing: this.#lifetime.signal }) };
    } catch (error) {
      throw error instanceof ApiError ? this.#explain(request, deadline, error) : error;
    }
  }

  async #stream<T>(
    request: ApiRequest,
    what: "watch" | "log",
    read: (stream: OpenStream) => AsyncIterable<T>,
  ): Promise<AsyncIterable<T>> {
    const http = { ...encodeRequest(request), stream: what };
    const deadline = this.#begin(request);
    const release = (): void => this.#finish(deadline);
    try {
      const response = await this.#call(request, http, deadline, (accepted) => accepted);
      deadline.restartTimer(undefined);
      response.body.once("close", () => this.#calls.delete(deadline));
      const explain = (failure: NetworkError): unknown =>
        deadline.ending === "timeout"
          ? new ApiError(request, `the ${what} on ${this.#destination} went silent.`, { reason: "Timeout" })
          : this.#explain(request, deadline, failure);
      const stream = { request, response, deadline, explain, release };
      return iterate(stream, read(stream));
    } catch (error) {
      release();
      throw error;
    }
  }

  #begin(request: ApiRequest): Deadline {
    if (planning.getStore()) checkDryRun(request);
    request.signal?.throwIfAborted();
    if (this.#lifetime.signal.aborted) throw closedError(request);
    const deadline = new Deadline(request.timeout ?? this.#limits.defaultTimeout, request.signal);
    this.#calls.add(deadline);
    return deadline;
  }

  #finish(deadline: Deadline): void {
    deadline.release();
    this.#calls.delete(deadline);
  }

  async #call<T>(
    request: ApiRequest,
    http: HttpRequest,
    deadline: Deadline,
    accept: (response: HttpResponse) => T | Promise<T>,
  ): Promise<T> {
    let renewed = false;
    let warned: Set<string> | undefined;
    let earlier: NetworkError | ApiError | undefined;
    for (let failures = 1; ; failures++) {
      let failure: NetworkError | ApiError;
      let answered: ((status?: number) => void) | undefined;
      try {
        const own =
          this.#credentials.fresh ?? (await this.#authenticate(request, deadline, this.#credentials.load()));
        const credential = request.impersonate === undefined ? own : impersonating(own, request.impersonate);
        request.guard?.();
        answered = this.onAttempt?.(request, http.method, this.#route.server.host);
        const response = await this.#exchange(http, credential, deadline);
        answered?.(response.status);
        answered = undefined;
        const { warning } = response.headers;
        if (warning) this.#warn(request, warning, credential, (warned ??= new Set()));
        if (response.socket || (response.status >= 200 && response.status < 300))
          return await accept(response);
        failure = await this.#refusal(request, response, credential, deadline);
        if (failure.code === 401 && !renewed) {
          renewed = true;
          if (await this.#authenticate(request, deadline, this.#credentials.replace(own))) continue;
        }
      } catch (error) {
        answered?.();
        if (!(error instanceof NetworkError || error instanceof ApiError)) throw error;
        failure = error;
      }
      // When time runs out in a retry, what made it necessary says more, unless a write is now in doubt.
      if (earlier && deadline.ending && failure instanceof NetworkError) {
        if (isRead(request.verb) || !failure.sent) failure = earlier;
      }
      earlier = failure;
      const delay = deadline.ending ? undefined : retryDelay(request, failure, failures);
      if (delay === undefined || delay >= deadline.remaining) throw this.#explain(request, deadline, failure);
      await deadline.sleep(delay);
      if (deadline.ending) throw this.#explain(request, deadline, failure);
    }
  }

  async #authenticate<T>(request: ApiRequest, deadline: Deadline, loading: Promise<T>): Promise<T> {
    // A person takes longer to log in than the default timeout allows. A caller's own timeout still holds.
    const isPatient = request.timeout === undefined && this.#credentials.mayWaitForUser;
    try {
      return await (isPatient ? deadline.raceUntimed(loading) : deadline.race(loading));
    } catch (error) {
      if (!deadline.ending)
        throw new ApiError(request, `${messageOf(error).replace(/\.$/, "")}.`, { reason: "NoCredentials" });
      const problem = `no credentials within ${deadline.timeout / 1000} s. Run the kubeconfig's credential plugin by hand: it may want a login.`;
      throw new ApiError(request, problem, { reason: "Timeout" });
    }
  }

  #exchange(
    http: HttpRequest,
    { headers, cert, key }: Credential,
    deadline: Deadline,
  ): Promise<HttpResponse> {
    if (deadline.ending) return Promise.reject(new NetworkError("the call was ended", false));
    let [pool] = this.#pools;
    // A certificate belongs to a connection, so a new one needs new connections.
    if (!pool || pool.route.cert !== cert || pool.route.key !== key) {
      pool = new Pool({ ...this.#route, cert, key }, this.#limits);
      this.#pools = [pool, ...this.#pools.filter(({ busy }) => busy)];
    }
    return pool.send(http, headers, deadline);
  }

  /** `told` holds the warnings of the call's earlier attempts. */
  #warn(request: ApiRequest, header: string, { authorization }: Credential, told: Set<string>): void {
    const clean = cleaner(request, authorization);
    for (const warning of parseWarnings(header)) {
      const text = clean(warning);
      if (!text || told.has(text)) continue;
      told.add(text);
      (request.onWarning ?? this.onWarning)(text);
    }
  }

  async #read(
    request: ApiRequest,
    response: HttpResponse,
    deadline: Deadline,
  ): Promise<ApiResponse & { text: string }> {
    const { status } = response;
    const limit = request.mostBytes ?? this.#limits.responseBytes;
    const text = await readBody(response, limit, deadline);
    if (text === undefined) {
      const fix = request.verb === "list" ? " Ask for smaller pages." : "";
      const problem = `the answer is longer than ${limit} bytes.${fix}`;
      throw new ApiError(request, problem, { code: status, reason: "ResponseTooLarge" });
    }
    const body = decodeResponse(request, text);
    if (body) return { status, body, text };
    const problem = `${this.#destination} answered ${status}, but not with a Kubernetes object. Check the server's address in the kubeconfig.`;
    throw new ApiError(request, problem + doubt(request), {
      code: status,
      reason: "InvalidResponse",
      transient: true,
    });
  }

  async #refusal(
    request: ApiRequest,
    response: HttpResponse,
    credential: Credential,
    deadline: Deadline,
  ): Promise<ApiError> {
    const text = await readBody(response, LONGEST_REFUSAL, deadline);
    const status = readStatus(request, {
      code: response.status,
      body: parseJson(text ?? "") ?? text,
      retryAfter: response.headers["retry-after"],
      authorization: credential.authorization,
    });
    const get: Prober["get"] = async (path, accept) => {
      try {
        const answer = await this.#exchange({ method: "GET", path, accept }, credential, deadline);
        const body = await readBody(answer, LONGEST_REFUSAL, deadline);
        return { code: answer.status, body: parseJson(body ?? "") };
      } catch {
        // The first failure is the one to report, with less advice.
        return undefined;
      }
    };
    return diagnose(request, status, { namespace: this.namespace, get });
  }

  #explain(request: ApiRequest, deadline: Deadline, failure: NetworkError | ApiError): unknown {
    if (deadline.ending === "aborted") return request.signal?.reason;
    if (deadline.ending === "closed") return closedError(request);
    if (failure instanceof ApiError) return failure;
    if (!deadline.ending || failure.code) return networkError(request, failure, this.#destination);
    const problem = `no answer from ${this.#destination} within ${deadline.timeout / 1000} s.`;
    return new ApiError(request, problem + (failure.sent ? doubt(request) : ""), { reason: "Timeout" });
  }
}

function closedError(request: ApiRequest): ApiError {
  return new ApiError(request, "the client has been closed.", { reason: "Closed", transient: false });
}
