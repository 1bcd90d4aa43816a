import type { Multimap } from "../collections/multimap.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { Bodies } from "./bodies.ts";
import { EVERYWHERE, keyOf } from "./key.ts";
import type { Query } from "./query.ts";
import type { ChangeListener, View } from "./view.ts";

/** A view's index of one path. It lasts while some listing uses it. */
export interface PathIndex {
  readonly path: string;
  readonly indexer: (object: KubeObject) => string[];
  /** The listings that hear of a change by its value here. */
  readonly filed: Multimap<Listing>;
  users: number;
}

/** A value in an index, under which all of a listing's objects are filed. */
export interface Shelf {
  readonly index: PathIndex;
  readonly value: string;
}

/** The objects of one view that match one query, and those who have read them. */
export class Listing {
  readonly query: Query;
  /** There is at least one. */
  readonly shelves: readonly Shelf[];
  readonly readers = new Set<ChangeListener>();
  /** Whether a reader may have been given a version that the watch has not shown, and perhaps never will. */
  wasAhead: boolean;
  /** A reader's request for bodies, which the next readers wait for. It never rejects. */
  fetching: Promise<unknown> | undefined;
  readonly #view: View;
  readonly #bodies: Bodies;
  #found: { readonly version: number; readonly keys: readonly string[] } | undefined;

  constructor(view: View, bodies: Bodies, query: Query, shelves: readonly Shelf[]) {
    this.#view = view;
    this.#bodies = bodies;
    this.query = query;
    this.shelves = shelves;
    this.wasAhead = view.metadataOnly;
  }

  /** The shelf that has the fewest objects to look through, and the fewest listings to tell. */
  narrowest(): Shelf {
    const load = ({ index, value }: Shelf): number =>
      this.#view.keysUnder(index.indexer, value).size + index.filed.get(value).size;
    return this.shelves.reduce((best, shelf) => (load(shelf) < load(best) ? shelf : best));
  }

  /** In order. Behind a watch of metadata, their bodies are kept for as long as they are listed. */
  keys(): readonly string[] {
    const view = this.#view;
    if (this.#found?.version === view.version) return this.#found.keys;
    // A run that has ended has let go already, and nothing would free an index or a body that it took now.
    if (this.readers.size === 0)
      return view.inNamespace(EVERYWHERE).filter(this.query.matches).map(keyOf).sort();
    const { index, value } = this.narrowest();
    const keys = [...view.keysUnder(index.indexer, value)]
      .filter((key) => this.query.matches(view.get(key)))
      .sort();
    this.wasAhead ||= keys.some((key) => view.get(key) !== view.watched(key));
    if (view.metadataOnly) for (const key of keys) this.#bodies.retain(key);
    this.close();
    this.#found = { version: view.version, keys };
    return keys;
  }

  /** What the view holds under `keys`. */
  objects(): KubeObject[] {
    return this.keys().map((key) => this.#view.get(key) as KubeObject);
  }

  /** Makes a request the one that other readers wait for. */
  share<T>(request: Promise<T>): Promise<T> {
    const done = (): void => {
      if (this.fetching === fetching) this.fetching = undefined;
    };
    const fetching = (this.fetching = request.then(done, done));
    return request;
  }

  /** Lets go of the bodies. */
  close(): void {
    if (this.#view.metadataOnly) for (const key of this.#found?.keys ?? []) this.#bodies.release(key);
    this.#found = undefined;
  }
}
