// The kit judges Trimtab's client in tests, so it reaches the API server by a way of its own.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, type AgentOptions, request } from "node:https";
import { text } from "node:stream/consumers";
import type { Kind } from "@trimtab/core";

const TIMEOUT = 30_000;

interface Call {
  readonly body?: unknown;
  readonly contentType?: string;
  readonly signal?: AbortSignal;
}

/** An answer other than 2xx. */
export class StatusError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** JSON over HTTPS to one server, under one credential. */
export class AdminApi {
  readonly #url: string;
  readonly #agent: Agent;
  readonly #headers: Record<string, string>;

  constructor({
    url,
    token,
    ...tls
  }: { url: string; token?: string } & Pick<AgentOptions, "ca" | "cert" | "key">) {
    this.#url = url;
    this.#agent = new Agent({ ...tls, keepAlive: true });
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** Resolves with a successful response, whose body is still to be read. */
  async open(method: string, path: string, call: Call = {}): Promise<IncomingMessage> {
    const headers = { ...this.#headers, "content-type": call.contentType ?? "application/json" };
    const outgoing = request(this.#url + path, { method, headers, agent: this.#agent, signal: call.signal });
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    // Node leaves this out for a DELETE.
    if (body) outgoing.setHeader("content-length", Buffer.byteLength(body));
    outgoing.on("error", () => {}).end(body);
    const [response] = (await once(outgoing, "response")) as [IncomingMessage];
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    throw new StatusError(status, `${method} ${path} answered ${status}: ${reasonIn(await text(response))}`);
  }

  async send<T = unknown>(method: string, path: string, call: Call = {}): Promise<T> {
    const response = await this.open(method, path, {
      ...call,
      signal: call.signal ?? AbortSignal.timeout(TIMEOUT),
    });
    const body = await text(response);
    return (response.headers["content-type"]?.includes("json") ? JSON.parse(body) : body) as T;
  }

  /** Gets an object, or `undefined` if there is none. */
  async find<T>(path: string, signal?: AbortSignal): Promise<T | undefined> {
    try {
      return await this.send<T>("GET", path, { signal });
    } catch (error) {
      if (error instanceof StatusError && error.status === 404) return undefined;
      throw error;
    }
  }

  /** Creates or updates an object by server-side apply. */
  apply<T = unknown>(path: string, body: object): Promise<T> {
    const contentType = "application/apply-patch+yaml";
    return this.send("PATCH", `${path}?fieldManager=trimtab-testing&force=true`, { body, contentType });
  }

  close(): void {
    this.#agent.destroy();
  }
}

/** The path of one object. */
export function objectPath(kind: Kind, name: string, namespace = "default"): string {
  const root = kind.group ? `/apis/${kind.group}/${kind.version}` : `/api/${kind.version}`;
  const scope = kind.scope === "Cluster" ? "" : `/namespaces/${encodeURIComponent(namespace)}`;
  return `${root}${scope}/${kind.plural}/${encodeURIComponent(name)}`;
}

function reasonIn(body: string): string {
  try {
    return (JSON.parse(body) as { message?: string }).message ?? body;
  } catch {
    return body;
  }
}
