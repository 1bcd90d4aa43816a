// `portForward`: a listener on loopback. Each connection to it gets a websocket of its own, which is a request
// like any other, so a replica that has stopped leading opens no more.
import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { checkOptionNames } from "../../json/option-names.ts";
import { abortable } from "../../time/clock.ts";
import { Abort, onAbort, type Signal } from "../../time/signal.ts";
import { ApiError, printable } from "../errors.ts";
import type { RequestBuilder } from "../request-builder.ts";
import type { ApiRequest, Channel } from "../request.ts";
import type { Upgraded } from "../upgrade.ts";
import type { PodOrName, PortForward, PortForwardOptions } from "./options.ts";
import { PortStream } from "./port-stream.ts";
import { targetOf } from "./target.ts";

const MOST_CONNECTIONS = 64;

const OPTIONS: Record<Exclude<keyof PortForwardOptions, "~origin">, true> = {
  namespace: true,
  timeout: true,
  signal: true,
};

/** Opens a forward. */
export async function portForward(
  channel: Channel,
  requests: RequestBuilder,
  { pod, port, options }: { pod: PodOrName; port: number; options: PortForwardOptions },
): Promise<PortForward> {
  const request = requests.intoPod("portforward", targetOf(pod, "portForward"), options);
  checkOptionNames(options, OPTIONS, "portForward");
  if (!Number.isInteger(port) || port < 1 || port > 65_535)
    throw new TypeError("The port to forward must be a number from 1 to 65535, and not a port's name.");
  const forward = new Forward(channel, { ...request, body: { port } }, port);
  try {
    await forward.start();
    return forward;
  } catch (error) {
    forward.close();
    throw error;
  }
}

class Forward implements PortForward {
  readonly host = "127.0.0.1";
  port = 0;
  error: Error | undefined;
  readonly #channel: Channel;
  readonly #request: ApiRequest;
  readonly #podPort: number;
  readonly #closed = new Abort();
  readonly #server: Server = createServer({ allowHalfOpen: true, noDelay: true });
  /** The stream that proved the way to be open. It serves the first connection. */
  #spare: PortStream | undefined;

  constructor(channel: Channel, request: ApiRequest, podPort: number) {
    this.#channel = channel;
    this.#request = request;
    this.#podPort = podPort;
  }

  async start(): Promise<void> {
    const { signal, caller, origin } = this.#request;
    const server = this.#server;
    server.maxConnections = MOST_CONNECTIONS;
    server.on("connection", (local) => void this.#serve(local));
    server.on("drop", () =>
      this.#refused("TooManyConnections", `it has ${MOST_CONNECTIONS} connections already`),
    );
    server.on("error", (error) => this.#failed(error));
    for (const ending of [signal, caller?.ended]) this.#closeWith(ending);
    const { stream, closing } = await this.#open(origin);
    this.#spare = stream;
    this.#closeWith(closing);
    await abortable(once(server.listen(0, this.host), "listening"), this.#closed);
    this.#closed.throwIfAborted();
    this.port = (server.address() as AddressInfo).port;
  }

  close(): void {
    this.#end(new ApiError(this.#request, "the forward was closed.", { reason: "Closed", transient: false }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Promise.resolve(this.close());
  }

  #end(reason: unknown): void {
    this.#server.close();
    this.#closed.abort(reason);
  }

  #closeWith(signal: Signal | undefined): void {
    if (!signal || this.#closed.aborted) return;
    if (signal.aborted) return this.#end(signal.reason);
    const unfollow = onAbort(signal, () => this.#end(signal.reason));
    onAbort(this.#closed, unfollow);
  }

  #destroyAtClose(stream: Socket | PortStream): void {
    if (this.#closed.aborted) return void stream.destroy();
    const unfollow = onAbort(this.#closed, () => stream.destroy());
    stream.once("close", unfollow);
  }

  /** Only a request with an origin is recorded. */
  async #open(origin?: ApiRequest["origin"]): Promise<{ stream: PortStream; closing: Signal }> {
    const opened: { stream: PortStream; closing: Signal }[] = [];
    const talk = ({ socket, closing }: Upgraded): Promise<object> => {
      const stream = new PortStream(socket);
      stream.on("error", ({ message }) => this.#refused("ForwardFailed", message));
      stream.on("complaint", (text: string) => this.#request.onWarning?.(printable(text)));
      this.#destroyAtClose(stream);
      opened.push({ stream, closing });
      return Promise.resolve({});
    };
    const upgrade = { protocol: "v4.channel.k8s.io", query: `ports=${this.#podPort}`, talk };
    await this.#channel.send({ ...this.#request, origin, signal: this.#closed, upgrade });
    if (!opened[0]) throw new Error("The connection did not open a websocket.");
    return opened[0];
  }

  async #serve(local: Socket): Promise<void> {
    // A client that hangs up rudely is no failure of the forward.
    local.on("error", () => undefined);
    this.#destroyAtClose(local);
    const spare = this.#spare?.isOpen ? this.#spare : undefined;
    this.#spare = undefined;
    const reset = (): void => void (local.destroyed || local.resetAndDestroy());
    try {
      const remote = spare ?? (await this.#open()).stream;
      if (local.destroyed || remote.destroyed) {
        remote.destroy();
        return reset();
      }
      remote.once("error", reset);
      local.once("close", () => remote.destroy());
      // The protocol cannot close one direction alone.
      local.once("finish", () => local.destroy());
      local.pipe(remote).pipe(local);
    } catch (error) {
      if (error instanceof Error) this.#failed(error);
      reset();
    }
  }

  #refused(reason: string, problem: string): void {
    this.#failed(new ApiError(this.#request, `${problem}.`, { reason, transient: false }));
  }

  #failed(error: Error): void {
    if (!this.#closed.aborted) this.error = error;
  }
}
