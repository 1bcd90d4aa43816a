// The connections to one server. Watches and logs never share one with requests: a server allows as few
// as 100 streams on a connection, and they would hold them all.

import { TLSSocket } from "node:tls";
import type { Deadline } from "../deadline.ts";
import { Dialer, type Route } from "./dial.ts";
import { type Headers, type HttpRequest, type HttpResponse, NetworkError, type Sender } from "./http.ts";
import { Http1Pool } from "./http1.ts";
import { Http2Session } from "./http2-session.ts";
import { openWebSocket } from "./websocket.ts";

// Beyond these, requests wait for a free stream.
const MOST_REQUEST_SESSIONS = 8;

/** How a dead connection is noticed, in milliseconds. */
export interface Liveness {
  readonly pingInterval: number;
  readonly longestHttp1Watch: number;
}

interface Lane {
  sessions: Http2Session[];
  opening?: Promise<void>;
  readonly most: number;
}

/** Sends each request over HTTP/2 if the server agrees to it, and else over HTTP/1.1. */
export class Pool implements Sender {
  readonly route: Route;
  readonly #dialer: Dialer;
  readonly #liveness: Liveness;
  readonly #requests: Lane = { sessions: [], most: MOST_REQUEST_SESSIONS };
  readonly #watches: Lane = { sessions: [], most: Infinity };
  #http1: Http1Pool | undefined;

  constructor(route: Route, liveness: Liveness) {
    this.route = route;
    this.#dialer = new Dialer(route);
    this.#liveness = liveness;
    if (route.server.protocol === "http:")
      this.#http1 = new Http1Pool(this.#dialer, liveness.longestHttp1Watch);
  }

  /** Whether any connection is open. */
  get busy(): boolean {
    return this.#dialer.busy;
  }

  send(request: HttpRequest, headers: Headers, deadline: Deadline): Promise<HttpResponse> {
    if (request.protocol) return openWebSocket(this.#dialer, request, headers, deadline);
    const lane = request.stream ? this.#watches : this.#requests;
    const sender = this.#http1 ?? choose(lane);
    if (sender) return sender.send(request, headers, deadline);
    lane.opening ??= this.#open(lane).finally(() => (lane.opening = undefined));
    return deadline.race(lane.opening).then(
      () => {
        if (deadline.ending) throw new NetworkError("the call was ended", false);
        return this.send(request, headers, deadline);
      },
      (error: unknown) => {
        throw new NetworkError(error, false);
      },
    );
  }

  /** Destroys every connection. */
  close(): void {
    this.#dialer.close();
  }

  async #open(lane: Lane): Promise<void> {
    const socket = await this.#dialer.dial(["h2", "http/1.1"]);
    if (!(socket instanceof TLSSocket) || socket.alpnProtocol !== "h2") {
      socket.destroy();
      this.#http1 ??= new Http1Pool(this.#dialer, this.#liveness.longestHttp1Watch);
      return;
    }
    const session = new Http2Session(this.route.server, socket, this.#liveness.pingInterval);
    await session.ready;
    // Failing here makes the caller back off from a server that sends each newcomer away.
    if (session.retired) throw new NetworkError("the server is closing its connections", false);
    lane.sessions = [...lane.sessions.filter(({ retired }) => !retired), session];
  }
}

function choose({ sessions, most }: Lane): Http2Session | undefined {
  const free = sessions.find(({ retired, load, capacity }) => !retired && load < capacity);
  if (free) return free;
  const full = sessions.filter(({ retired }) => !retired);
  return full.length < most ? undefined : full.reduce((best, next) => (next.load < best.load ? next : best));
}
