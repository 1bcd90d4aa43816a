import type { Channel } from "../client/request.ts";
import { formatFields, formatLabels, labelMatcher, type Selector } from "../client/selector.ts";
import type { Bag } from "../collections/bag.ts";
import { Multimap } from "../collections/multimap.ts";
import { equal } from "../json/value.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import { abortable } from "../time/clock.ts";
import type { Signal } from "../time/signal.ts";
import { EVERYWHERE, parseKey } from "./key.ts";
import type { Change } from "./overlay.ts";
import { Store, type StoreListener } from "./store.ts";
import type { Answer, Write } from "./write.ts";

/** Hears of changes as the watch shows them. */
export type ChangeListener = (change: Change<Write>) => void;

/** Gives the values that an object is filed under in an index, if any. */
export type Indexer = (object: KubeObject) => string | readonly string[] | undefined;

/** Which objects a view holds, and how much of each. */
export interface ViewOptions extends Selector {
  readonly metadataOnly?: boolean;
  /** Only runs pin it. So when a watch ends, nobody is left to be told that its objects have gone from view. */
  readonly onDemand?: boolean;
  /** Narrows it further than a selector can. The others are dropped as they arrive. */
  readonly keeps?: ((object: KubeObject) => boolean) | undefined;
}

/** What a view needs from the cache around it. */
export interface ViewHost extends Pick<StoreListener, "failed" | "health" | "moved" | "progressed"> {
  readonly channel: Channel;
  /** The name of the cluster, unless it is the operator's own. */
  readonly cluster?: string | undefined;
  /** The writes to this kind that have not been answered. */
  readonly inFlight: Bag<Write>;
}

const byNamespace: Indexer = (object) => object.metadata.namespace ?? EVERYWHERE;
const inOneHeap: Indexer = () => EVERYWHERE;

/** The objects of a kind that match one selector, over the namespaces that are pinned. */
export class View {
  readonly kind: Kind;
  readonly metadataOnly: boolean;
  readonly onDemand: boolean;
  readonly cluster: string | undefined;
  /** Rises whenever `get` gives something else than before. */
  version = 0;
  readonly #host: ViewHost;
  readonly #query: { labelSelector?: string; fieldSelector?: string };
  readonly #matchesLabels: ReturnType<typeof labelMatcher>;
  readonly #keeps: ViewOptions["keeps"];
  readonly #stores = new Map<string, Store>();
  readonly #pins = new Map<string, number>();
  readonly #indexes = new Map<Indexer, Multimap<string>>();
  readonly #keyListeners = new Multimap<ChangeListener>();
  readonly #namespaceListeners = new Multimap<ChangeListener>();

  constructor(kind: Kind, options: ViewOptions, host: ViewHost) {
    this.kind = kind;
    this.metadataOnly = options.metadataOnly ?? false;
    this.onDemand = options.onDemand ?? false;
    this.cluster = host.cluster;
    this.#host = host;
    this.#query = {
      labelSelector: formatLabels(options.labels ?? {}) || undefined,
      fieldSelector: formatFields(options.fields ?? {}) || undefined,
    };
    this.#matchesLabels = labelMatcher(options.labels ?? {});
    this.#keeps = options.keeps;
    this.#indexes.set(inOneHeap, new Multimap());
  }

  /** How far the watch that covers a namespace has come, if there is one. */
  stateOf(namespace: string): Store["state"] | undefined {
    return this.#storeFor(namespace)?.state;
  }

  /** What is wrong with the watch that covers a namespace, if anything. */
  faultIn(namespace: string): Error | undefined {
    return this.#storeFor(namespace)?.fault;
  }

  /** Whether it shows a namespace as it is now. A kind that is not served has no objects. */
  isCurrent(namespace: string): boolean {
    const state = this.stateOf(namespace);
    return state === "missing" || (state === "synced" && !this.faultIn(namespace));
  }

  /** Keeps a namespace covered. Returns the function that lets go; the last to do so ends its watch. */
  pin(namespace: string): () => void {
    if (!this.covers(namespace)) this.#open(namespace);
    this.#pins.set(namespace, (this.#pins.get(namespace) ?? 0) + 1);
    return () => {
      const pins = (this.#pins.get(namespace) ?? 1) - 1;
      if (pins > 0) return void this.#pins.set(namespace, pins);
      this.#pins.delete(namespace);
      this.#stores.get(namespace)?.close();
      this.#stores.delete(namespace);
    };
  }

  /** Resolves once a covered namespace can be read, and rejects if the next attempt to list it fails, or it has a `failure`. */
  async loaded(namespace: string, signal: Signal): Promise<void> {
    const store = this.#storeFor(namespace);
    if (store?.failure) throw store.failure;
    if (store?.state === "loading") await abortable(store.loaded(), signal);
  }

  covers(namespace: string): boolean {
    return this.#storeFor(namespace) !== undefined;
  }

  /** The cache's own object. It must be copied before a user sees it. */
  get(key: string): KubeObject | undefined {
    return this.#storeOfKey(key)?.overlay.get(key);
  }

  /** The same without what answers have told since. */
  watched(key: string): KubeObject | undefined {
    return this.#storeOfKey(key)?.overlay.watched(key);
  }

  inNamespace(namespace: string): KubeObject[] {
    return this.#objectsAt(this.keysIn(namespace));
  }

  keysIn(namespace: string): ReadonlySet<string> {
    return this.keysUnder(namespace === EVERYWHERE ? inOneHeap : byNamespace, namespace);
  }

  /** The objects that `indexer` files under `value`. */
  lookUp(indexer: Indexer, value: string): KubeObject[] {
    return this.#objectsAt(this.keysUnder(indexer, value));
  }

  /** Their keys. An index is built when it is first asked. */
  keysUnder(indexer: Indexer, value: string): ReadonlySet<string> {
    let index = this.#indexes.get(indexer);
    if (!index) {
      index = new Multimap();
      for (const key of this.keysIn(EVERYWHERE))
        for (const filed of valuesOf(indexer, this.get(key))) index.add(filed, key);
      this.#indexes.set(indexer, index);
    }
    return index.get(value);
  }

  dropIndex(indexer: Indexer): void {
    this.#indexes.delete(indexer);
  }

  /** Listens to one object. Returns the function that ends this. */
  onKey(key: string, listener: ChangeListener): () => void {
    this.#keyListeners.add(key, listener);
    return () => this.#keyListeners.delete(key, listener);
  }

  /** Listens to a namespace, or to `EVERYWHERE`. Returns the function that ends this. */
  onNamespace(namespace: string, listener: ChangeListener): () => void {
    this.#namespaceListeners.add(namespace, listener);
    return () => this.#namespaceListeners.delete(namespace, listener);
  }

  /** Takes in what the server answered, ahead of the watch. */
  learn(key: string, answer: Answer, write?: Write): void {
    const store = this.#storeOfKey(key);
    if (!store) return;
    if (answer.type === "removed") return store.overlay.removed(key, answer.uid, write);
    // Only the server can judge a field selector, so for those the watch alone brings objects in.
    if (this.#query.fieldSelector && store.overlay.get(key)?.metadata.uid !== answer.object.metadata.uid)
      return;
    const inView =
      this.#matchesLabels(answer.object.metadata.labels) && (this.#keeps?.(answer.object) ?? true);
    // A whole answer is kept only until the watch shows the same, so it is not worth compacting.
    const object = this.metadataOnly ? store.trim(answer.object) : answer.object;
    const missed = store.overlay.answered(object, inView, write);
    if (missed) this.#announce(missed);
  }

  /** Has its watches list again: all, or those in one state. */
  refresh(state?: Store["state"]): void {
    for (const store of this.#stores.values()) if (!state || store.state === state) store.refresh();
  }

  stop(): void {
    for (const store of this.#stores.values()) store.stop();
  }

  #objectsAt(keys: ReadonlySet<string>): KubeObject[] {
    const objects: KubeObject[] = [];
    for (const key of keys) {
      const object = this.get(key);
      if (object) objects.push(object);
    }
    return objects;
  }

  #open(namespace: string): void {
    const { kind, metadataOnly } = this;
    const store: Store = new Store(
      this.#host.channel,
      { kind, metadataOnly, namespace: namespace || undefined, query: this.#query },
      {
        ...this.#host,
        shown: (key, before, after) => this.#reindex(key, before, after),
        changed: (change) => {
          if (!this.onDemand || !store.closed) this.#announce(change);
        },
      },
      this.#keeps,
    );
    this.#stores.set(namespace, store);
  }

  #storeFor(namespace: string): Store | undefined {
    return this.#stores.get(EVERYWHERE) ?? this.#stores.get(namespace);
  }

  #storeOfKey(key: string): Store | undefined {
    return this.#stores.get(EVERYWHERE) ?? this.#stores.get(parseKey(key).namespace ?? EVERYWHERE);
  }

  #reindex(key: string, before: KubeObject | undefined, after: KubeObject | undefined): void {
    if (before === after) return;
    this.version++;
    for (const [indexer, index] of this.#indexes) {
      const [from, to] = [valuesOf(indexer, before), valuesOf(indexer, after)];
      if (equal(from, to)) continue;
      for (const filed of from) index.delete(filed, key);
      for (const filed of to) index.add(filed, key);
    }
  }

  #announce(shown: Change<Write>): void {
    const { key } = shown;
    const unanswered = this.#host.inFlight.filter((write) => (write.key ?? key) === key);
    const change = unanswered.length > 0 ? { ...shown, writes: [...shown.writes, ...unanswered] } : shown;
    const { namespace } = parseKey(key);
    const listeners = [
      ...this.#namespaceListeners.get(EVERYWHERE),
      ...(namespace ? this.#namespaceListeners.get(namespace) : []),
      ...this.#keyListeners.get(key),
    ];
    for (const listener of listeners) listener(change);
  }
}

function valuesOf(indexer: Indexer, object: KubeObject | undefined): readonly string[] {
  const filed = object && indexer(object);
  return typeof filed === "string" ? [filed] : (filed ?? []);
}
