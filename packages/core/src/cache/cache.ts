import type { Kind } from "../resource/kind.ts";
import { kindId } from "./key.ts";
import { KindCache, type KindCacheOptions } from "./kind-cache.ts";

/** How an operator caches. */
export interface CacheOptions extends Omit<KindCacheOptions, "whole" | "onDemand"> {
  /** The kinds of which some controller wants every object. */
  readonly whole: readonly Kind[];
  /** The kinds that some controller declares. Any other is watched only while a run has pinned it. */
  readonly declared: readonly Kind[];
  /** Whether the namespaces come and go, through `join` and `leave`. */
  readonly followsNamespaces: boolean;
}

/** An operator's watches, shared by its controllers. */
export class Cache {
  readonly #options: CacheOptions;
  readonly #namespaces: Set<string>;
  readonly #kinds = new Map<string, KindCache>();

  constructor(options: CacheOptions) {
    this.#options = options;
    this.#namespaces = new Set(options.namespaces);
  }

  get followsNamespaces(): boolean {
    return this.#options.followsNamespaces;
  }

  of(kind: Kind): KindCache {
    const id = kindId(kind);
    // A CRD may be replaced by one of the same kind, with another scope or plural.
    let cache = this.#kinds.get(id) ?? this.#kinds.get(`${id} ${kind.plural} ${kind.scope}`);
    if (!cache) {
      const isIn = (kinds: readonly Kind[]): boolean => kinds.some((other) => kindId(other) === id);
      const onDemand = !isIn(this.#options.declared);
      const namespaces = [...this.#namespaces];
      cache = new KindCache(kind, {
        ...this.#options,
        namespaces,
        whole: isIn(this.#options.whole),
        onDemand,
      });
      this.#kinds.set(onDemand ? `${id} ${kind.plural} ${kind.scope}` : id, cache);
    }
    return cache;
  }

  /** The operator begins to work in a namespace. */
  join(namespace: string): void {
    this.#namespaces.add(namespace);
    for (const cache of this.#kinds.values()) cache.join(namespace);
  }

  /** The operator ceases to work in a namespace. */
  leave(namespace: string): void {
    this.#namespaces.delete(namespace);
    for (const cache of this.#kinds.values()) cache.leave(namespace);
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
