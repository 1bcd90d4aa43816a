// A read is a subscription. Each read here listens first and looks second, so no change falls in between.
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/errors.ts";
import { formatFields, type Selector } from "../client/selector.ts";
import type { Kind, KindName, KubeObject } from "../resource/kind.ts";
import { abortable } from "../time/clock.ts";
import type { Signal } from "../time/signal.ts";
import type { Cache } from "./cache.ts";
import { EVERYWHERE, keyFor, keyOf, parseKey } from "./key.ts";
import type { KindCache } from "./kind-cache.ts";
import type { Listing } from "./listing.ts";
import type { Change } from "./overlay.ts";
import type { ChangeListener, View } from "./view.ts";
import type { Write } from "./write.ts";

/** How a read reaches the server when the cache cannot answer it. */
export interface Fallback {
  /** Sends through the cache, which learns from the answers. */
  readonly client: Client;
  readonly signal: Signal;
  /** Throws, unless a kind that is not served may count as having no objects. */
  foundUnserved(kind: Kind): void;
}

/** What a watch of metadata alone cannot show of a change. `before` is the earlier version, if it was at hand. */
export interface Unseen {
  readonly before: KubeObject | undefined;
}

/** Hears of what may change the answer to a read. It outlives the run. */
export interface ReadListener {
  changed(view: View, change: Change<Write>, unseen: Unseen | undefined, isListed: boolean): void;
  /** A kind that no controller declares can be read again, or no longer. */
  readonly availabilityChanged: () => void;
  /** The object's children may be in this view, which its controller has not followed from the start. */
  follow(view: View): void;
}

// With more bodies than this to fetch, one list is cheaper than a get for each.
const MOST_SINGLE_FETCHES = 4;

/** The reads of one run. What they return is the cache's own, and must be copied before a user sees it. */
export class Reads {
  readonly #cache: Cache;
  readonly #listener: ReadListener;
  #releases: (() => void)[] | undefined = [];

  constructor(cache: Cache, listener: ReadListener) {
    this.#cache = cache;
    this.#listener = listener;
  }

  async get(
    kind: Kind,
    namespace: string | undefined,
    name: string,
    via: Fallback,
  ): Promise<KubeObject | undefined> {
    const cache = this.#cache.of(kind);
    const key = keyFor(namespace, name);
    let child = cache.childrenIfWatched?.get(key);
    const view = child ? cache.children() : cache.everything(namespace);

    if (view.metadataOnly) this.#retain(cache, key);
    // What the first list shows is part of the answer, and no change of it.
    if (!child) await this.#load(view, namespace ?? EVERYWHERE, via);
    else if (view.onDemand) {
      await this.#load(view, cache.scopeOf(namespace), via);
      child = view.get(key);
    }
    const seen = this.#followKey(view, key);

    // That the watch has not shown an object does not prove it absent, so the server is asked.
    const object =
      child ??
      bodyAtHand(cache, view, key) ??
      (view.get(key) && (await readAhead(cache, view, key, via))) ??
      (await fetch(view, namespace, name, via));
    seen.version = object?.metadata.resourceVersion;
    return object;
  }

  /** With no namespace, lists all that the operator works in. Sorted by namespace and name. */
  async list(
    kind: Kind,
    namespace: string | undefined,
    selector: Selector,
    via: Fallback,
  ): Promise<readonly KubeObject[]> {
    const cache = this.#cache.of(kind);
    const needsWhole = formatFields(selector.fields) !== "";
    const lists = await Promise.all(
      (namespace === undefined ? cache.namespaces : [namespace]).map(async (scope) => {
        const view = needsWhole ? cache.whole(scope) : cache.everything(namespace);
        await this.#load(view, needsWhole && view.onDemand ? cache.scopeOf(scope) : scope, via);
        const listing = this.#followList(cache, view, scope, selector);
        return view.metadataOnly ? withBodies(cache, view, listing, via) : listing.objects();
      }),
    );
    return lists.length > 1 ? sortedByKey(lists.flat()) : (lists[0] ?? []);
  }

  /** The whole object behind one that a view of metadata holds. This subscribes to nothing. */
  async bodyOf(view: View, key: string, via: Fallback): Promise<KubeObject | undefined> {
    const cache = this.#cache.of(view.kind);
    const { namespace, name } = parseKey(key);
    this.#retain(cache, key);
    return bodyAtHand(cache, view, key) ?? fetch(view, namespace, name, via);
  }

  /** Watches the children of a kind in a namespace, until the returned function is called or these reads end. */
  watchChildren(kind: Kind, namespace: string | undefined): () => void {
    const cache = this.#cache.of(kind);
    const view = cache.children();
    this.#listener.follow(view);
    return this.#pin(view, cache.scopeOf(namespace));
  }

  /** Has the object run again once a kind is served. */
  awaitKind(
    discovery: { whenServed(name: KindName, listener: () => void): () => void },
    name: KindName,
  ): void {
    this.keep(discovery.whenServed(name, this.#listener.availabilityChanged));
  }

  /** The same run's reads of another cluster. They end with these. */
  of(cache: Cache): Reads {
    const reads = new Reads(cache, this.#listener);
    this.keep(reads.release.bind(reads));
    return reads;
  }

  /** Calls `release` when these reads end. It must not refer to the run, which it would keep in memory. */
  keep(release: () => void): void {
    if (this.#releases) this.#releases.push(release);
    else release();
  }

  /** Ends the subscriptions, and lets go of the bodies that only they needed. */
  release(): void {
    for (const release of this.#releases ?? []) release();
    this.#releases = undefined;
  }

  // Listeners outlive the run. They are made apart from it, so that their closures do not keep it in memory.
  #followKey(view: View, key: string): { version?: string | undefined } {
    const seen: { version?: string | undefined } = {};
    const listener: ChangeListener = (change) => {
      if (!change.current || change.current.metadata.resourceVersion !== seen.version)
        this.#tell(view, change, false);
    };
    this.keep(view.onKey(key, listener));
    return seen;
  }

  #retain({ bodies }: KindCache, key: string): void {
    bodies.retain(key);
    this.keep(() => bodies.release(key));
  }

  #followList(cache: KindCache, view: View, namespace: string, selector: Selector): Listing {
    const reader: ChangeListener = (change) => this.#tell(view, change, true);
    const { listing, release } = cache.listingsIn(view).subscribe(namespace, selector, reader);
    this.keep(release);
    return listing;
  }

  #tell(view: View, change: Change<Write>, isListed: boolean): void {
    if (!view.metadataOnly) return this.#listener.changed(view, change, undefined, isListed);
    const body = this.#cache.of(view.kind).bodies.get(change.key);
    const isPrevious = body?.metadata.resourceVersion === change.previous?.metadata.resourceVersion;
    this.#listener.changed(view, change, { before: isPrevious ? body : undefined }, isListed);
  }

  async #load(view: View, namespace: string, via: Fallback): Promise<void> {
    if (view.onDemand) this.#pin(view, namespace);
    else if (view.metadataOnly) this.keep(view.pin(namespace));
    await view.loaded(namespace, via.signal);
    if (view.stateOf(namespace) === "missing") via.foundUnserved(view.kind);
  }

  #pin(view: View, namespace: string): () => void {
    const { availability } = this.#cache.of(view.kind);
    const releases = [availability?.listen(this.#listener.availabilityChanged), view.pin(namespace)];
    const release = (): void => releases.splice(0).forEach((each) => each?.());
    this.keep(release);
    return release;
  }
}

// The bodies of what a watch of metadata lists. Those that are not at hand are fetched.
async function withBodies(
  cache: KindCache,
  view: View,
  listing: Listing,
  via: Fallback,
): Promise<readonly KubeObject[]> {
  if (listing.fetching) await abortable(listing.fetching, via.signal);
  const keys = listing.keys();
  const bodies = keys.map((key) => bodyAtHand(cache, view, key));
  if (bodies.every((body) => body !== undefined)) return bodies;

  const { namespace, labels, matches } = listing.query;
  const fetchEach = (): Promise<(KubeObject | undefined)[]> =>
    Promise.all(
      keys.map(async (key, index) => {
        const { namespace, name } = parseKey(key);
        return bodies[index] ?? fetch(view, namespace, name, via);
      }),
    );
  const fetchAll = async (): Promise<KubeObject[]> => {
    const place = namespace === EVERYWHERE ? { allNamespaces: true } : { namespace };
    const objects = await via.client.list(cache.kind, { ...place, labels });
    for (const object of objects) cache.observe(object);
    return sortedByKey(objects);
  };
  const isFew = bodies.filter((body) => !body).length <= MOST_SINGLE_FETCHES;
  return (await listing.share(isFew ? fetchEach() : fetchAll())).filter(matches);
}

function sortedByKey(objects: KubeObject[]): KubeObject[] {
  return objects.sort((left, right) => (keyOf(left) < keyOf(right) ? -1 : 1));
}

function bodyAtHand(cache: KindCache, view: View, key: string): KubeObject | undefined {
  const known = view.get(key);
  if (!known || !view.metadataOnly) return known;
  return [cache.bodies.get(key), cache.childrenIfWatched?.get(key)].find(
    (body) => body?.metadata.resourceVersion === known.metadata.resourceVersion,
  );
}

async function readAhead(
  cache: KindCache,
  view: View,
  key: string,
  via: Fallback,
): Promise<KubeObject | undefined> {
  const body = await abortable(cache.readAhead.take(view, key), via.signal);
  if (body) cache.observe(body);
  // Another reader of the same object may have brought it meanwhile.
  return bodyAtHand(cache, view, key);
}

async function fetch(
  view: View,
  namespace: string | undefined,
  name: string,
  via: Fallback,
): Promise<KubeObject | undefined> {
  try {
    return await via.client.get(view.kind, name, { namespace });
  } catch (error) {
    // Anything on the way can answer 404, so only the watch's finding counts.
    const isUnserved =
      error instanceof ApiError && error.kindMissing && view.stateOf(namespace ?? EVERYWHERE) === "missing";
    if (!isUnserved) throw error;
    via.foundUnserved(view.kind);
    return undefined;
  }
}
