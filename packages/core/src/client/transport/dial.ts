import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { NetworkError } from "./http.ts";
import { hostOf, portOf } from "./proxy.ts";
import { openTunnel } from "./tunnel.ts";

/** How to reach a server, and whom to be in the TLS handshake. */
export interface Route {
  readonly server: URL;
  readonly proxy?: URL;
  readonly ca?: string;
  readonly insecure?: boolean;
  readonly serverName?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** How long a new connection may take, in milliseconds. */
export const CONNECT_TIMEOUT = 10_000;

/** Opens sockets along one route. */
export class Dialer {
  readonly route: Route;
  readonly #sockets = new Set<net.Socket>();
  #context: tls.SecureContext | undefined;

  constructor(route: Route) {
    this.route = route;
  }

  /** Whether any socket is open or opening. */
  get busy(): boolean {
    return this.#sockets.size > 0;
  }

  /** Connects, offering `protocols` in the TLS handshake. The socket does not keep the process alive. */
  async dial(protocols: string[]): Promise<net.Socket> {
    const { server, proxy } = this.route;
    let socket: net.Socket | undefined;
    const timer = setTimeout(() => {
      socket?.destroy(new Error(`no connection within ${CONNECT_TIMEOUT / 1000} s`));
    }, CONNECT_TIMEOUT).unref();
    try {
      const first = proxy ?? server;
      socket = this.#track(net.connect({ host: hostOf(first), port: portOf(first), noDelay: true }));
      await once(socket, "connect");
      socket.setKeepAlive(true, 15_000);
      if (proxy?.protocol === "https:") {
        socket = this.#track(tls.connect({ socket, ...expecting(hostOf(proxy)) }));
        await once(socket, "secureConnect");
      }
      if (proxy) await openTunnel(socket, proxy, server);
      if (server.protocol === "https:") {
        socket = this.#track(this.#secure(socket, protocols));
        await once(socket, "secureConnect");
      }
      return socket;
    } catch (error) {
      socket?.destroy();
      throw new NetworkError(error, false);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Destroys every socket. */
  close(): void {
    for (const socket of [...this.#sockets].reverse()) socket.destroy(new Error("the client was closed"));
  }

  #secure(socket: net.Socket, protocols: string[]): tls.TLSSocket {
    const { server, serverName, insecure, ca, cert, key } = this.route;
    this.#context ??= tls.createSecureContext({ ca, cert, key });
    return tls.connect({
      socket,
      secureContext: this.#context,
      rejectUnauthorized: !insecure,
      ALPNProtocols: protocols,
      ...expecting(serverName ?? hostOf(server)),
    });
  }

  #track<T extends net.Socket>(socket: T): T {
    this.#sockets.add(socket);
    // Whoever uses the socket hears of its errors too. This covers the moments when it changes hands.
    socket.on("error", () => {});
    socket.once("close", () => this.#sockets.delete(socket));
    socket.unref();
    return socket;
  }
}

// TLS may not announce an IP address as the server's name.
function expecting(name: string): tls.ConnectionOptions {
  return net.isIP(name) ? { host: name } : { host: name, servername: name };
}
