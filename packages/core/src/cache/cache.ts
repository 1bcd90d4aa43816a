import type { Kind } from "../resource/kind.ts";
import { kindId } from "./key.ts";
import { KindCache, type KindCacheOptions } from "./kind-cache.ts";

/** How an operator caches. */
export interface CacheOptions extends Omit<KindCacheOptions, "whole"> {
  /** The kinds of which some controller wants every object. */
  readonly whole: readonly Kind[];
  /** Whether the namespaces come and go, through `workIn`. */
  readonly followsNamespaces: boolean;
}

/** An operator's watches, shared by its controllers. */
export class Cache {
  #options: CacheOptions;
  readonly #kinds = new Map<string, KindCache>();

  constructor(options: CacheOptions) {
    this.#options = options;
  }

  get followsNamespaces(): boolean {
    return this.#options.followsNamespaces;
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
