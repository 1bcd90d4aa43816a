import type { ApiRequest, ApiResponse, Channel } from "../client/request.ts";
import type { Kind } from "../resource/kind.ts";
import { either } from "../time/signal.ts";
import { kindId } from "./key.ts";
import { KindCache, type KindCacheOptions } from "./kind-cache.ts";

/** How an operator caches. */
export interface CacheOptions extends Omit<KindCacheOptions, "whole"> {
  /** The kinds of which some controller wants every object. */
  readonly whole: readonly Kind[];
}

/** An operator's watches, shared by its controllers. */
export class Cache {
  #options: CacheOptions;
  readonly #kinds = new Map<string, KindCache>();

  constructor(options: CacheOptions) {
    this.#options = options;
  }

  of(kind: Kind): KindCache {
    const id = kindId(kind);
    let cache = this.#kinds.get(id);
    if (!cache) {
      const whole = this.#options.whole.some((candidate) => kindId(candidate) === id);
      cache = new KindCache(kind, { ...this.#options, whole });
      this.#kinds.set(id, cache);
    }
    return cache;
  }

  /** Sends a request on behalf of `writer`, so that later reads see its answer and its echo is known. */
  send(
    request: ApiRequest,
    writer: object,
    run?: string,
    channel = this.#options.channel,
  ): Promise<ApiResponse> {
    const send = (): Promise<ApiResponse> => channel.send(request);
    return request.verb === "list" ? send() : this.of(request.kind).track(request, { writer, run }, send);
  }

  /** The way to the server for one writer who is no run. */
  channelFor(writer: object, signal: AbortSignal, channel = this.#options.channel): Channel {
    const bound = (request: ApiRequest): ApiRequest => ({
      ...request,
      signal: either(signal, request.signal),
    });
    return {
      namespace: channel.namespace,
      send: (request) => this.send(bound(request), writer, undefined, channel),
      watch: (request) => channel.watch(bound(request)),
      log: (request) => channel.log(bound(request)),
    };
  }

  /** Changes the namespaces that the operator works in. */
  workIn(namespaces: readonly string[]): void {
    this.#options = { ...this.#options, namespaces };
    for (const cache of this.#kinds.values()) cache.workIn(namespaces);
  }

  /** A write found a kind's CRD being deleted. */
  noteRefusal(kind: Pick<Kind, "apiVersion" | "kind">): void {
    this.#kinds.get(kindId(kind))?.noteRefusal();
  }

  /** Has every watch list again. Until it has, it counts as loading. */
  refresh(): void {
    for (const cache of this.#kinds.values()) cache.refresh();
  }

  stop(): void {
    for (const cache of this.#kinds.values()) cache.stop();
  }
}
