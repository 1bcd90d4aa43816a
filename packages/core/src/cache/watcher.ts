// Carries out what the watch's state machine decides: paged lists, watches and waits.
import { setImmediate } from "node:timers/promises";
import { isUnserved } from "../client/discovery.ts";
import { ApiError } from "../client/errors.ts";
import type { ApiRequest, Channel, WatchEvent } from "../client/request.ts";
import type { KubeObject } from "../resource/kind.ts";
import { sleep, systemClock } from "../time/clock.ts";
import { hasVersion, isFromFuture } from "./version-check.ts";
import { INITIAL_WATCH_STATE, step, type WatchFault, type WatchInput } from "./watch-state.ts";

/** What is watched. */
export type WatchTarget = Pick<ApiRequest, "kind" | "namespace" | "query" | "metadataOnly">;

/** Where a watcher delivers. */
export interface WatchSink {
  /** Cuts an object down to what is kept, as soon as it arrives. */
  trim?(object: KubeObject): KubeObject;
  listing?(): void;
  /** A whole list. One that broke off between pages is never delivered. */
  listed(objects: KubeObject[], version: string): void;
  event(event: WatchEvent): void;
  /** An attempt failed, and another will follow. */
  failed?(fault: WatchFault): void;
  /** A fault worth telling began or went on, or, with `undefined`, is over. */
  health?(fault: WatchFault | undefined): void;
}

/** One page of a list. */
export interface Page {
  items: KubeObject[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

/** How many objects a page is asked to have. */
export const PAGE_SIZE = 500;
const HELD_AFTER = 1000;
// A ping proves only the next hop, and bookmarks come once a minute. So each watch asks the server to end
// it after 15 to 20 s, and the channel gives up on one that stays silent for 5 s longer than that.
const SHORTEST_WATCH_SECONDS = 15;
// A connection that went silent between two watches must be noticed as soon as one that did during a watch.
const OPENING_TIMEOUT = 20_000;

/** Keeps a sink synced with the server, through any fault, until it is stopped. */
export class Watcher {
  readonly #channel: Channel;
  readonly #target: WatchTarget;
  readonly #sink: WatchSink;
  #state = INITIAL_WATCH_STATE;
  readonly #stop = new AbortController();
  #pageSize = PAGE_SIZE;

  constructor(channel: Channel, target: WatchTarget, sink: WatchSink) {
    this.#channel = channel;
    this.#target = target;
    this.#sink = sink;
  }

  /** Resolves once stopped. */
  async run(): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      try {
        this.#advance(await this.#perform(signal));
      } catch (error) {
        if (signal.aborted) return;
        const fault = await this.#faultOf(error, signal).catch(toFault);
        if (signal.aborted) return;
        this.#sink.failed?.(fault);
        this.#advance({ type: "failed", fault });
      }
    }
  }

  stop(): void {
    this.#stop.abort(new Error("The watch was stopped"));
  }

  async #faultOf(error: unknown, signal: AbortSignal): Promise<WatchFault> {
    const fault = toFault(error);
    const { kind, namespace } = this.#target;
    if (fault.type !== "missing" || this.#state.last === "missing") return fault;
    if (await isUnserved(this.#channel, kind, signal)) return fault;
    const problem =
      "the answer was 404, but discovery does not say that the kind is gone. Check any proxy or load balancer before the API server.";
    const details = { code: 404, reason: "NotFound", transient: true };
    const { cluster } = (error as ApiError).request;
    return {
      type: "doubted",
      error: new ApiError({ verb: "watch", kind, namespace, cluster }, problem, details),
    };
  }

  #advance(input: WatchInput): void {
    const before = this.#state.fault;
    this.#state = step(this.#state, input);
    if (this.#state.fault !== before && !this.#stop.signal.aborted) this.#sink.health?.(this.#state.fault);
  }

  async #perform(signal: AbortSignal): Promise<WatchInput> {
    const state = this.#state;
    switch (state.phase) {
      case "listing":
        return { type: "listed", version: await this.#list(signal) };
      case "watching":
        if (state.wasAway && !(await hasVersion(this.#channel, this.#target, state.version, signal)))
          return { type: "outdated" };
        await this.#watch(state.version, signal);
        return { type: "closed" };
      case "waiting":
        await sleep(state.delay, signal);
        return { type: "waited" };
    }
  }

  async #list(signal: AbortSignal): Promise<string> {
    this.#sink.listing?.();
    const objects: KubeObject[] = [];
    let page = await this.#page(undefined, signal);
    for (;;) {
      // The server makes the next page while this one is taken in.
      const next = page.metadata.continue ? this.#page(page.metadata.continue, signal) : undefined;
      await Promise.all([next, this.#takeIn(page, objects)]);
      if (!next) break;
      page = await next;
    }
    signal.throwIfAborted();
    this.#sink.listed(objects, page.metadata.resourceVersion);
    return page.metadata.resourceVersion;
  }

  async #takeIn({ items }: Page, objects: KubeObject[]): Promise<void> {
    // A request leaves only at the end of the event loop's turn.
    await setImmediate();
    for (const item of items ?? []) objects.push(this.#sink.trim?.(item) ?? item);
  }

  async #page(token: string | undefined, signal: AbortSignal): Promise<Page> {
    const query = { ...this.#target.query, limit: String(this.#pageSize), continue: token };
    try {
      const { body } = await this.#channel.send({
        ...this.#target,
        verb: "list",
        query,
        signal,
        retry: false,
      });
      return body as Page;
    } catch (error) {
      if (!(error instanceof ApiError) || error.reason !== "ResponseTooLarge" || this.#pageSize === 1)
        throw error;
      this.#pageSize = Math.ceil(this.#pageSize / 4);
      return this.#page(token, signal);
    }
  }

  async #watch(version: string, signal: AbortSignal): Promise<void> {
    const query = {
      ...this.#target.query,
      resourceVersion: version,
      allowWatchBookmarks: "true",
      timeoutSeconds: String(SHORTEST_WATCH_SECONDS + Math.floor(Math.random() * 6)),
    };
    let cancelHeld: (() => void) | undefined;
    try {
      const events = await this.#channel.watch({
        ...this.#target,
        verb: "watch",
        query,
        timeout: OPENING_TIMEOUT,
        signal,
        retry: false,
      });
      cancelHeld = systemClock.after(HELD_AFTER, () => this.#advance({ type: "held" }));
      for await (const { type, object } of events) {
        signal.throwIfAborted();
        this.#sink.event({
          type,
          object: type === "BOOKMARK" ? object : (this.#sink.trim?.(object) ?? object),
        });
        this.#advance({ type: "progressed", version: object.metadata.resourceVersion });
      }
    } finally {
      cancelHeld?.();
    }
  }
}

function toFault(error: unknown): WatchFault {
  if (!(error instanceof ApiError)) {
    return { type: "failed", error: error instanceof Error ? error : new Error(String(error)) };
  }
  const { retryAfter } = error;
  if (error.kindMissing) return { type: "missing", error };
  // A version from the future, as after a restore of etcd, is as useless as one that was compacted.
  if (error.code === 410 || isFromFuture(error)) {
    return { type: "expired", error, retryAfter };
  }
  const isOutage = error.code === undefined || error.code >= 500;
  return { type: error.code === 429 ? "throttled" : "failed", error, retryAfter, isOutage };
}
