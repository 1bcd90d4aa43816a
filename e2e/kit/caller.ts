// A bare HTTP caller. Trimtab's client would retry, and so hide what the proxy did.
import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import { type ClientHttp2Session, connect } from "node:http2";
import { Agent, request } from "node:https";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { plane } from "../support/plane.ts";

interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

/** Calls one address as the administrator, by HTTP/2 or HTTP/1.1. */
export class Caller implements Disposable {
  readonly #url: string;
  readonly #agent: Agent | undefined;
  #session?: ClientHttp2Session;

  constructor(url: string, http1: boolean) {
    this.#url = url;
    this.#agent = http1 ? new Agent({ ca: plane.ca }) : undefined;
  }

  get session(): ClientHttp2Session {
    if (!this.#session || this.#session.destroyed) {
      this.#session = connect(this.#url, { ca: plane.ca }).on("error", () => {});
    }
    return this.#session;
  }

  async open(path: string, body?: object, more = {}): Promise<Answer> {
    const method = body ? "POST" : "GET";
    const headers = { authorization: `Bearer ${plane.token}`, "content-type": "application/json", ...more };
    if (this.#agent) {
      const outgoing = request(this.#url + path, { method, headers, agent: this.#agent }).on(
        "error",
        () => {},
      );
      const [response] = await once(outgoing.end(JSON.stringify(body)), "response");
      return { status: response.statusCode, headers: response.headers, body: response };
    }
    const stream = this.session.request({ ":method": method, ":path": path, ...headers });
    stream.end(JSON.stringify(body));
    return new Promise((resolve, reject) => {
      stream.on("response", (headers) => resolve({ status: headers[":status"]!, headers, body: stream }));
      stream.on("error", reject).on("close", () => reject(new Error("Closed with no answer.")));
    });
  }

  async send(path: string, body?: object, headers = {}) {
    const answer = await this.open(path, body, headers);
    return { ...answer, json: JSON.parse(await text(answer.body)) };
  }

  /** Opens a watch. `seen` fills with each object's name, or an error's code. */
  async watch(path: string) {
    const { status, body } = await this.open(`${path}?watch=true&resourceVersion=0`);
    const watch = { status, seen: [] as unknown[], ended: false };
    let rest = "";
    body.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop()!;
      for (const { object } of lines.map((line) => JSON.parse(line)))
        watch.seen.push(object.code ?? object.metadata.name);
    });
    body.on("error", () => {}).on("close", () => (watch.ended = true));
    return watch;
  }

  [Symbol.dispose](): void {
    this.#session?.destroy();
    this.#agent?.destroy();
  }
}
