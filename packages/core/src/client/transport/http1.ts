import type { Duplex } from "node:stream";
import type { Deadline } from "../deadline.ts";
import type { Dialer } from "./dial.ts";
import { type Headers, type HttpRequest, type HttpResponse, NetworkError, type Sender } from "./http.ts";

// From Node 22 on, an `import` of it loads all of `fetch` too, which slows every operator's start.
const http = process.getBuiltinModule("node:http");

const MOST_SOCKETS = 64;
// Node allows 16 KiB, which an answer's warnings can exceed.
const LONGEST_HEADERS = 256 * 1024;
// An idle socket cannot be pinged, so it is not trusted for long.
const IDLE_TIMEOUT = 15_000;
// Nor can a watch. The server is asked to end it soon, and silence for this much longer means a dead connection.
const WATCH_GRACE_SECONDS = 5;

/** HTTP/1.1 with keep-alive, for `kubectl proxy` and for proxies that know no HTTP/2. */
export class Http1Pool implements Sender {
  readonly #server: URL;
  readonly #longestWatch: number;
  readonly #requests = new http.Agent({ keepAlive: true, maxSockets: MOST_SOCKETS, timeout: IDLE_TIMEOUT });
  readonly #watches = new http.Agent();

  constructor(dialer: Dialer, longestWatch: number) {
    this.#server = dialer.route.server;
    this.#longestWatch = longestWatch;
    const createConnection = (_options: unknown, done: (error: unknown, socket?: Duplex) => void): void => {
      dialer.dial(["http/1.1"]).then((socket) => done(null, socket.ref()), done);
    };
    Object.assign(this.#requests, { createConnection });
    Object.assign(this.#watches, { createConnection });
  }

  send(request: HttpRequest, shared: Headers, deadline: Deadline): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      const headers: Headers = { host: this.#server.host, accept: request.accept, ...shared };
      if (request.gzip) headers["accept-encoding"] = "gzip";
      if (request.body !== undefined && request.contentType) {
        headers["content-type"] = request.contentType;
        headers["content-length"] = String(Buffer.byteLength(request.body));
      }
      const { path, silenceLimit } =
        request.stream === "watch"
          ? shortened(request.path, this.#longestWatch / 1000)
          : { path: request.path };
      const outgoing = http.request({
        agent: request.stream ? this.#watches : this.#requests,
        method: request.method,
        path: this.#server.pathname.replace(/\/+$/, "") + path,
        headers,
        maxHeaderSize: LONGEST_HEADERS,
      });
      let answered = false;
      outgoing.on("error", (error) =>
        reject(error instanceof NetworkError ? error : new NetworkError(error, true)),
      );
      outgoing.on("response", (body) => {
        answered = true;
        body.on("error", () => {});
        resolve({
          status: body.statusCode ?? 0,
          headers: body.headers,
          body,
          silenceLimit,
          failure: () => (body.complete ? undefined : new NetworkError("the connection was reset", true)),
        });
      });
      outgoing.end(request.body);
      deadline.onEnd(() => {
        if (!answered && deadline.ending === "timeout") this.#dropIdleSockets();
        outgoing.destroy();
        reject(new NetworkError("the call was ended", true));
      });
    });
  }

  // What killed one socket has probably killed its neighbours.
  #dropIdleSockets(): void {
    for (const socket of Object.values(this.#requests.freeSockets).flat()) socket?.destroy();
  }
}

function shortened(watchPath: string, mostSeconds: number): { path: string; silenceLimit?: number } {
  const parameter = /&timeoutSeconds=(\d+)/;
  const seconds = Math.min(Number(parameter.exec(watchPath)?.[1]) || mostSeconds, mostSeconds);
  return {
    path: `${watchPath.replace(parameter, "")}&timeoutSeconds=${seconds}`,
    silenceLimit: (seconds + WATCH_GRACE_SECONDS) * 1000,
  };
}
