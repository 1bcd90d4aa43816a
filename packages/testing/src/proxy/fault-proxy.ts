import { once } from "node:events";
import { rmSync } from "node:fs";
import { type IncomingMessage, ServerResponse } from "node:http";
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import { createServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { ControlPlane } from "../plane/control-plane.ts";
import { readKeyPair } from "../plane/credentials.ts";
import { loopbackUrl } from "../plane/flags.ts";
import { LOOPBACK } from "../process/port.ts";
import { Exchange } from "./exchange.ts";
import { type Fault, type FaultHandle, type Match, matches, Rule } from "./fault.ts";
import { redirectKubeconfig } from "./kubeconfig.ts";
import { describeRequest, isWrite, type ProxiedRequest } from "./request.ts";
import { Upstream } from "./upstream.ts";
import { Wire } from "./wire.ts";

const LOG_LIMIT = 10_000;
const LOGGED_BODY_LIMIT = 16 * 1024;
// The API server refuses bodies above 3 MiB itself. This only bounds the proxy's memory.
const BODY_LIMIT = 16 * 1024 ** 2;
// What the API server allows on one connection.
const MAX_STREAMS = 100;

/** Options of {@link startFaultProxy}. */
export interface FaultProxyOptions {
  /** Whose credentials the proxy's kubeconfig carries. By default, the administrator's. */
  readonly kubeconfig?: string;
  /** Offers only HTTP/1.1, as some load balancers do. */
  readonly http1?: boolean;
}

/** A proxy in front of the real API server, which logs requests and makes them go wrong. */
export interface FaultProxy extends AsyncDisposable {
  readonly url: string;
  /** The path of a kubeconfig that leads through the proxy. */
  readonly kubeconfig: string;
  /** The last 10,000 requests, oldest first. */
  readonly requests: readonly ProxiedRequest[];
  /** The last 10,000 creates, updates, patches, deletes and execs, oldest first. */
  readonly writes: readonly ProxiedRequest[];
  /** Empties `requests` and `writes`. */
  clearLog(): void;
  /** Puts a fault in force. Of several that would end the same request, the oldest does. */
  inject(fault: Fault): FaultHandle;
  /** Ends open watches, cleanly or with an ERROR event of this `status`. Returns how many. */
  closeWatches(options?: { readonly match?: Match; readonly status?: number }): number;
  /** Sends a TCP reset on every open connection. */
  resetConnections(): void;
  /** Stops all bytes, pings too, on the connections open now, or also on later ones, until it is cleared. */
  silenceConnections(options?: { readonly includeNew?: boolean }): Disposable & { clear(): void };
  /** Resets every connection, and refuses new ones until it is cleared. */
  refuseConnections(): AsyncDisposable & { clear(): Promise<void> };
  /** Closes the proxy. Throws what a fault's `before` or `match` threw, if no `clear` has. */
  stop(): Promise<void>;
}

/** Starts a {@link FaultProxy} for a plane. It speaks TLS with HTTP/2 and HTTP/1.1, and keeps the caller's identity. */
export async function startFaultProxy(
  plane: ControlPlane,
  options: FaultProxyOptions = {},
): Promise<FaultProxy> {
  const wire = new Wire();
  const upstream = new Upstream(plane);
  const exchanges = new Set<Exchange>();
  const requests: ProxiedRequest[] = [];
  const writes: ProxiedRequest[] = [];
  let rules: Rule[] = [];

  async function handle(
    incoming: IncomingMessage | Http2ServerRequest,
    response: ServerResponse | Http2ServerResponse,
  ) {
    const socket = incoming.socket as TLSSocket;
    const link = wire.linkOf(socket);
    const { method = "GET", url = "/", headers, httpVersion } = incoming;
    const raw = { method, url, headers, body: headers.upgrade ? Buffer.alloc(0) : await readBody(incoming) };
    if (!link || socket.destroyed) throw new Error("The caller has gone.");

    const request = {
      ...describeRequest(raw),
      httpVersion,
      connection: link.id,
      time: Date.now(),
      open: true,
    };
    for (const log of isWrite(request) ? [requests, writes] : [requests]) {
      if (log.push(request) > LOG_LIMIT) log.shift();
    }
    const forward = (signal: AbortSignal) => upstream.forward(raw, socket, signal);
    const exchange = new Exchange({ request, response, link, rules: () => rules, forward });
    exchanges.add(exchange);
    await exchange.run();
    exchanges.delete(exchange);
    if (raw.body.length > LOGGED_BODY_LIMIT) request.body = undefined;
  }
  const listener = (...[incoming, response]: Parameters<typeof handle>) =>
    void handle(incoming, response).catch((error: Error) => response.destroy(error));

  const tls = {
    ...readKeyPair(plane.folder, "server"),
    ca: plane.ca,
    requestCert: true,
    rejectUnauthorized: false,
  };
  const server = options.http1
    ? // With no idle timeout, the proxy breaks a connection only when a test says so.
      createServer({ ...tls, keepAliveTimeout: 0 }, listener)
    : createSecureServer(
        { ...tls, allowHTTP1: true, settings: { maxConcurrentStreams: MAX_STREAMS }, maxSessionMemory: 256 },
        listener,
      );
  server.on("upgrade", (incoming: IncomingMessage, socket: Socket, head: Buffer) => {
    // Node has let go of the socket, so a refusal needs a response of our own.
    const response = new ServerResponse(incoming);
    response.shouldKeepAlive = false;
    response.assignSocket(socket.on("error", () => {}));
    response.on("finish", () => socket.end().resume());
    socket.unshift(head);
    listener(incoming, response);
  });
  // An HTTP/2 session that is in the middle of a write does not always notice that its peer has gone.
  const sockets = new Set<Socket>();
  server.on("secureConnection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  const close = async () => {
    wire.close();
    upstream.close();
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };

  let url: string;
  let kubeconfig: string;
  try {
    await once(server.listen(0, LOOPBACK), "listening");
    url = loopbackUrl(await wire.listen((server.address() as AddressInfo).port));
    kubeconfig = redirectKubeconfig(plane, options.kubeconfig ?? plane.kubeconfig, url);
  } catch (error) {
    await close();
    throw error;
  }

  const stop = async () => {
    await close();
    rmSync(kubeconfig, { force: true });
    const remaining = rules;
    rules = [];
    for (const rule of remaining) rule.clear();
  };
  return {
    url,
    kubeconfig,
    get requests() {
      return [...requests];
    },
    get writes() {
      return [...writes];
    },
    clearLog() {
      requests.length = writes.length = 0;
    },
    inject(fault) {
      const rule = new Rule(fault);
      rules = [...rules.filter(({ isCleared }) => !isCleared), rule];
      return rule;
    },
    closeWatches({ match, status } = {}) {
      const watches = [...exchanges].filter(
        ({ request }) => request.verb === "watch" && request.open && matches(match, request),
      );
      for (const watch of watches) watch.closeWatch(status);
      return watches.length;
    },
    resetConnections: () => wire.reset(),
    silenceConnections({ includeNew = false } = {}) {
      const clear = wire.silence(includeNew);
      return { clear, [Symbol.dispose]: clear };
    },
    refuseConnections() {
      const clear = wire.refuse();
      return { clear, [Symbol.asyncDispose]: clear };
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}

function readBody(incoming: IncomingMessage | Http2ServerRequest): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on("data", (chunk: Buffer) => {
      if ((size += chunk.length) <= BODY_LIMIT) chunks.push(chunk);
      else reject(new Error("The request is too large."));
    });
    incoming.on("end", () => resolve(Buffer.concat(chunks)));
    incoming.on("error", reject);
  });
}
