// The proxy's TCP side. It stands in front of the TLS server, because only below TLS can a connection be
// reset, or fall so silent that not even HTTP/2 pings are answered.
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { listenOnStablePort, LOOPBACK } from "../process/port.ts";

/** One caller's TCP connection. */
export class Link {
  readonly id: number;
  readonly inner: Socket;
  readonly #outer: Socket;
  #silences = 0;

  constructor(id: number, outer: Socket, inner: Socket) {
    this.id = id;
    this.#outer = outer;
    this.inner = inner;
    outer.on("error", () => {}).on("close", () => inner.destroy());
    inner.on("error", () => this.#silences === 0 && this.reset());
    this.#flow();
  }

  reset(): void {
    // A socket that has begun to shut down cannot send a reset.
    if (this.#outer.writable) this.#outer.resetAndDestroy();
    else this.#outer.destroy();
    this.inner.destroy();
  }

  silence(): void {
    this.#silences++;
    this.#outer.unpipe().pause();
    this.inner.unpipe().pause();
  }

  resume(): void {
    if (--this.#silences > 0) return;
    if (this.inner.destroyed) this.reset();
    else this.#flow();
  }

  #flow(): void {
    this.#outer.pipe(this.inner).pipe(this.#outer);
  }
}

/** Accepts TCP connections and carries each to the TLS server. */
export class Wire {
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #links = new Set<Link>();
  readonly #blackouts = new Set<Set<Link>>();
  #innerPort = 0;
  #port = 0;
  #accepted = 0;
  #refusals = 0;
  #closed = false;

  /** Starts listening, and returns the port. */
  async listen(innerPort: number): Promise<number> {
    this.#innerPort = innerPort;
    return (this.#port = await listenOnStablePort(this.#server));
  }

  /** The link that a socket of the TLS server belongs to. */
  linkOf(socket: { remotePort?: number }): Link | undefined {
    return [...this.#links].find((link) => link.inner.localPort === socket.remotePort);
  }

  reset(): void {
    for (const link of this.#links) link.reset();
  }

  /** Stops the bytes of the open links, and returns the way to let them flow again. */
  silence(includeNew: boolean): () => void {
    const silenced = new Set(this.#links);
    for (const link of silenced) link.silence();
    if (includeNew) this.#blackouts.add(silenced);
    return () => {
      this.#blackouts.delete(silenced);
      for (const link of silenced) link.resume();
      silenced.clear();
    };
  }

  /** Resets the open links and stops listening. Returns the way to listen again. */
  refuse(): () => Promise<void> {
    if (this.#refusals++ === 0) this.#server.close();
    this.reset();
    let reopened: Promise<void> | undefined;
    const reopen = async () => {
      if (--this.#refusals > 0 || this.#closed) return;
      await once(this.#server.listen(this.#port, LOOPBACK), "listening");
    };
    return () => (reopened ??= reopen());
  }

  close(): void {
    this.#closed = true;
    this.#server.close();
    this.reset();
  }

  #accept(outer: Socket): void {
    const inner = connect({ host: LOOPBACK, port: this.#innerPort, noDelay: true });
    const link = new Link(++this.#accepted, outer, inner);
    this.#links.add(link);
    outer.on("close", () => this.#links.delete(link));
    for (const silenced of this.#blackouts) {
      silenced.add(link);
      link.silence();
    }
  }
}
