// A request that becomes a websocket. It has a connection to itself, made like all others.
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type { Deadline } from "../deadline.ts";
import type { Dialer } from "./dial.ts";
import { type Headers, type HttpRequest, type HttpResponse, NetworkError } from "./http.ts";

// Nodes send 32 KiB at a time.
const LONGEST_MESSAGE = 4 * 1024 * 1024;
// Load balancers drop a connection that is silent for about a minute.
const PING_INTERVAL = 15_000;

/** Gives the socket with the status 101, or the server's refusal. */
export async function openWebSocket(
  dialer: Dialer,
  { path, protocol }: HttpRequest,
  shared: Headers,
  deadline: Deadline,
): Promise<HttpResponse> {
  const { WebSocket } = await import("ws");
  const connection = await dial(dialer, deadline);
  const { server } = dialer.route;
  return new Promise((resolve, reject) => {
    // The dialer has seen to TLS and the proxy.
    const socket = new WebSocket(`ws://server${server.pathname.replace(/\/+$/, "")}${path}`, protocol, {
      createConnection: () => connection.ref(),
      headers: { host: server.host, ...(shared as Record<string, string>) },
      perMessageDeflate: false,
      maxPayload: LONGEST_MESSAGE,
    });
    socket.on("error", (error) => reject(new NetworkError(error, true)));
    socket.on("unexpected-response", (_request, body) => {
      body.on("error", () => {});
      body.once("close", () => connection.destroy());
      const failure = () => (body.complete ? undefined : new NetworkError("the connection was reset", true));
      resolve({ status: body.statusCode ?? 0, headers: body.headers, body, failure });
    });
    socket.once("open", () => {
      socket.pause();
      const pinging = setInterval(() => socket.ping(), PING_INTERVAL).unref();
      socket.once("close", () => clearInterval(pinging));
      resolve({ status: 101, headers: {}, body: Readable.from([]), failure: () => undefined, socket });
    });
    deadline.onEnd(() => {
      connection.destroy();
      reject(new NetworkError("the call was ended", true));
    });
  });
}

async function dial(dialer: Dialer, deadline: Deadline): Promise<Socket> {
  const dialing = dialer.dial(["http/1.1"]);
  try {
    return await deadline.race(dialing);
  } catch (error) {
    dialing.then((late) => late.destroy()).catch(() => undefined);
    throw error instanceof NetworkError ? error : new NetworkError(error, false);
  }
}
