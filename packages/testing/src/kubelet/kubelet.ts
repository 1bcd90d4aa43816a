// The part of a kubelet that the API server calls for an exec or a port-forward. It runs in the test's own process,
// where the handlers are, whichever process has started the plane.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { WebSocket, WebSocketServer } from "ws";
import type { AdminApi } from "../plane/admin-api.ts";
import { readKeyPair } from "../plane/credentials.ts";
import { LOOPBACK } from "../process/port.ts";
import { registerNode } from "./binding.ts";
import { answerExec, overWebSocket } from "./exec.ts";
import { checkHandlers, type PodHandlers } from "./handlers.ts";
import { answerPortForward } from "./port-forward.ts";
import { overSpdy } from "./spdy.ts";

/** One process's end of the simulated node. It listens from its first handlers on. */
export class Kubelet {
  readonly #folder: string;
  readonly #api: AdminApi;
  readonly #handlers = new Map<string, PodHandlers>();
  readonly #sockets = new Set<Socket>();
  #server: Server | undefined;
  #listening: Promise<number> | undefined;

  constructor(folder: string, api: AdminApi) {
    this.#folder = folder;
    this.#api = api;
  }

  async simulate(namespace: string, handlers: PodHandlers): Promise<void> {
    checkHandlers(namespace, handlers);
    await this.#api.send("GET", `/api/v1/namespaces/${encodeURIComponent(namespace)}`);
    this.#handlers.set(namespace, handlers);
    await registerNode(this.#api, namespace, await (this.#listening ??= this.#listen()));
  }

  close(): void {
    this.#server?.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(): Promise<number> {
    const { WebSocketServer } = await import("ws");
    const websockets = new WebSocketServer({ noServer: true });
    // Only the API server has a certificate of this authority.
    const ca = readKeyPair(this.#folder, "front-proxy-ca").cert;
    const tls = { ...readKeyPair(this.#folder, "server"), ca, requestCert: true };
    const server = createServer(tls, (_request, response) =>
      response.writeHead(501).end("The simulated node answers only exec and port-forward."),
    );
    this.#server = server;
    server.on("connection", (socket: Socket) => {
      this.#sockets.add(socket.unref().once("close", () => this.#sockets.delete(socket)));
    });
    server.on("upgrade", (request, socket, head) => this.#upgrade(websockets, request, socket, head));
    await once(server.listen(0, LOOPBACK).unref(), "listening");
    return (server.address() as AddressInfo).port;
  }

  #upgrade(websockets: WebSocketServer, request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { pathname, searchParams: query } = new URL(request.url ?? "/", "https://node");
    const [, action, namespace = "", pod = "", container = ""] = pathname.split("/");
    const handlers = this.#handlers.get(namespace) ?? {};
    const isWebSocket = request.headers.upgrade?.toLowerCase() === "websocket";
    const accept = (use: (websocket: WebSocket) => void): void =>
      websockets.handleUpgrade(request, socket, head, (websocket) => use(websocket.on("error", () => {})));
    socket.on("error", () => {});

    if (action === "exec") {
      const call = { namespace, pod, container, argv: query.getAll("command") };
      const has = (stream: string): boolean => ["1", "true"].includes(query.get(stream) ?? "");
      const wanted = { stdin: has("input"), stdout: has("output"), stderr: has("error") };
      if (isWebSocket)
        accept((websocket) => void answerExec(handlers, call, overWebSocket(websocket, wanted)));
      else void answerExec(handlers, call, overSpdy(socket, head, wanted));
    } else if (action === "portForward" && isWebSocket) {
      const call = { namespace, pod, port: Number(query.get("port")) };
      accept((websocket) => void answerPortForward(handlers, call, websocket));
    } else {
      socket.end(
        "HTTP/1.1 501 Not Implemented\r\nconnection: close\r\n\r\nThe simulated node cannot answer this.",
      );
    }
  }
}
