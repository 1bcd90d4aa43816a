import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { Http2ServerResponse } from "node:http2";
import type { Duplex, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Rule } from "./fault.ts";
import type { ProxiedRequest } from "./request.ts";
import { errorEvent, failureStatus } from "./status.ts";
import { drainTunnel, openTunnel } from "./tunnel.ts";
import { endToEndHeaders } from "./upstream.ts";
import { relayEvents } from "./watch-relay.ts";
import type { Link } from "./wire.ts";

const JSON_HEADERS = { "content-type": "application/json" };

interface Parts {
  readonly request: ProxiedRequest;
  readonly response: ServerResponse | Http2ServerResponse;
  readonly link: Link;
  readonly rules: () => readonly Rule[];
  readonly forward: (signal: AbortSignal) => Promise<IncomingMessage>;
}

/** One request on its way through the proxy, and the faults that it meets. */
export class Exchange {
  readonly request: ProxiedRequest;
  readonly #parts: Parts;
  readonly #body: Writable;
  readonly #over = new AbortController();

  constructor(parts: Parts) {
    this.request = parts.request;
    this.#parts = parts;
    this.#body = parts.response;
    this.#body.on("error", () => {}).on("close", () => this.#finish());
  }

  /** Resolves when the request is over. It never rejects. */
  async run(): Promise<void> {
    const { signal } = this.#over;
    const over = once(signal, "abort");
    let markAnswered = () => {};
    const answered = Promise.race([over, new Promise<void>((resolve) => (markAnswered = resolve))]);
    this.#serve(answered, markAnswered).catch(() => {
      // The real server is away, and the caller should find that out as it would without a proxy.
      if (!signal.aborted) this.#reset();
    });
    await over;
  }

  /** Ends a watch as the server does: cleanly, or with an ERROR event. Events that are held are dropped. */
  closeWatch(status?: number, message?: string): void {
    if (this.#over.signal.aborted) return;
    if (this.request.status === undefined) this.#head(200, JSON_HEADERS);
    this.#body.end(status === undefined ? "" : errorEvent(status, message));
    this.#finish();
  }

  async #serve(answered: Promise<unknown>, markAnswered: () => void): Promise<void> {
    const { signal } = this.#over;
    const rules = this.#meetRules();
    for (const rule of rules) {
      if (rule.lag > 0 && this.request.verb !== "watch") await sleep(rule.lag, undefined, { signal });
      if (rule.fault.hold === "requests") await rule.waitInLine(answered);
      signal.throwIfAborted();
      try {
        await rule.fault.before?.(this.request);
      } catch (error) {
        rule.fail(error);
      }
    }

    const ending = rules.find((rule) => rule.isEnding);
    const { reset, silence, status, message, closeWatch, loseReply } = ending?.fault ?? {};
    if (silence) return markAnswered();
    if (reset) return this.#reset(reset === "connection");
    if (this.request.verb === "watch" && (closeWatch || status === 410))
      return this.closeWatch(status, message);
    if (status !== undefined) return this.#fail(status, message, ending?.retryAfterSeconds);

    const replyHolds = rules.filter((rule) => rule.fault.hold === "replies");
    const reply = await this.#parts.forward(signal);
    const caller = reply.statusCode === 101 ? this.#parts.response.socket : null;
    // An exec's reply is its output and its exit status, and the command may first need its input.
    const isCommand = caller && this.request.subresource === "exec" && (loseReply || replyHolds.length > 0);
    if (isCommand) this.#upgrade(reply, caller);
    const output = isCommand && (await drainTunnel(reply, signal));
    for (const rule of replyHolds) {
      rule.underWay.delete(this.request);
      rule.hits += 1;
    }
    await Promise.all(replyHolds.map((rule) => rule.waitInLine(answered)));
    signal.throwIfAborted();
    if (loseReply) return this.#reset();
    if (caller) {
      markAnswered();
      if (output) return void caller.end(output);
      this.#upgrade(reply, caller);
      return void reply.socket.on("error", () => this.#reset()).pipe(caller);
    }
    this.#head(reply.statusCode ?? 502, endToEndHeaders(reply.headers));
    markAnswered();
    await this.#relay(reply);
  }

  // Every rule that delays takes part, and the oldest of those that end a request.
  #meetRules(): Rule[] {
    const met: Rule[] = [];
    for (const rule of this.#parts.rules()) {
      if (rule.isEnding && met.some((other) => other.isEnding)) continue;
      if (!rule.meetsRequest(this.request)) continue;
      // A held reply counts only once the server has acted, which is what a test waits for.
      if (rule.fault.hold === "replies") rule.underWay.add(this.request);
      else rule.hits += 1;
      met.push(rule);
    }
    return met;
  }

  async #relay(reply: IncomingMessage): Promise<void> {
    const { signal } = this.#over;
    const isJson = reply.headers["content-type"]?.includes("json") && !reply.headers["content-encoding"];
    if (this.request.verb === "watch" && reply.statusCode === 200 && isJson) {
      const rulesNow = () => this.#parts.rules().filter((rule) => rule.meetsEvent(this.request));
      await relayEvents(reply, this.#body, rulesNow, signal);
    } else {
      for await (const chunk of reply) {
        if (!this.#body.write(chunk)) await once(this.#body, "drain", { signal });
      }
    }
    if (!signal.aborted) this.#body.end();
  }

  #upgrade(reply: IncomingMessage, caller: Duplex): void {
    this.request.status = 101;
    openTunnel(reply, caller);
  }

  #fail(status: number, message?: string, retryAfterSeconds?: number): void {
    const retry = retryAfterSeconds === undefined ? {} : { "retry-after": String(retryAfterSeconds) };
    this.#head(status, { ...JSON_HEADERS, ...retry });
    this.#body.end(JSON.stringify(failureStatus(status, message, retryAfterSeconds)));
  }

  #head(status: number, headers: OutgoingHttpHeaders): void {
    const { response } = this.#parts;
    this.request.status = status;
    if (response instanceof Http2ServerResponse) response.writeHead(status, headers);
    else response.writeHead(status, headers).flushHeaders();
  }

  #reset(wholeConnection = false): void {
    const { response, link } = this.#parts;
    // Destroying with an error sends RST_STREAM alone. Closing would first end the body as if it were whole.
    if (response instanceof Http2ServerResponse && !wholeConnection) response.destroy(new Error("reset"));
    else link.reset();
    this.#finish();
  }

  #finish(): void {
    this.request.open = false;
    for (const rule of this.#parts.rules()) rule.underWay.delete(this.request);
    this.#over.abort();
  }
}
