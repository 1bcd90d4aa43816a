// The lists that runs have read from one view. All who ask the same share one listing, so a reader costs one
// subscription, however many objects it has listed. An index leads to a listing's objects, and from a change back to
// the listings that it concerns.
import type { Selector } from "../client/selector.ts";
import { Multimap } from "../collections/multimap.ts";
import type { Bodies } from "./bodies.ts";
import { EVERYWHERE, parseKey } from "./key.ts";
import { Listing, type PathIndex } from "./listing.ts";
import type { Change } from "./overlay.ts";
import { type Equality, type Query, queryId, queryOf, valuesAt } from "./query.ts";
import type { ChangeListener, View } from "./view.ts";
import type { Write } from "./write.ts";

// It leads to no single value in any object, so its index has them all under the empty one.
const ANY: Equality = { path: "metadata", value: "" };

/** One view's listings. */
export class Listings {
  readonly #view: View;
  readonly #bodies: Bodies;
  readonly #listings = new Map<string, Listing>();
  readonly #indexes = new Map<string, PathIndex>();

  constructor(view: View, bodies: Bodies) {
    this.#view = view;
    this.#bodies = bodies;
    view.onNamespace(EVERYWHERE, (change) => this.#announce(change));
  }

  /** Has `reader` hear of each change to the objects that match, until `release` is called. */
  subscribe(
    namespace: string,
    selector: Selector,
    reader: ChangeListener,
  ): { listing: Listing; release: () => void } {
    const id = queryId(namespace, selector);
    const listing = this.#listings.get(id) ?? this.#open(id, queryOf(namespace, selector));
    listing.readers.add(reader);
    const release = (): void => {
      if (listing.readers.delete(reader) && listing.readers.size === 0) this.#close(id, listing);
    };
    return { listing, release };
  }

  #open(id: string, query: Query): Listing {
    const equalities = query.equalities.length > 0 ? query.equalities : [ANY];
    const shelves = equalities.map(({ path, value }) => ({ index: this.#use(path), value }));
    const listing = new Listing(this.#view, this.#bodies, query, shelves);
    const { index, value } = listing.narrowest();
    index.filed.add(value, listing);
    this.#listings.set(id, listing);
    return listing;
  }

  #close(id: string, listing: Listing): void {
    this.#listings.delete(id);
    listing.close();
    for (const { index, value } of listing.shelves) {
      index.filed.delete(value, listing);
      if (--index.users > 0) continue;
      this.#indexes.delete(index.path);
      this.#view.dropIndex(index.indexer);
    }
  }

  #use(path: string): PathIndex {
    const index = this.#indexes.get(path) ?? {
      path,
      indexer: (object) => valuesAt(object, path),
      filed: new Multimap(),
      users: 0,
    };
    this.#indexes.set(path, index);
    index.users++;
    return index;
  }

  #announce(change: Change<Write>): void {
    for (const { readers } of this.#concernedBy(change)) for (const reader of [...readers]) reader(change);
  }

  #concernedBy({ key, previous, current, source }: Change<Write>): Iterable<Listing> {
    const concerned = new Set<Listing>();
    // It hides the steps in between, and a reader may have seen one of those.
    if (source === "relist") {
      const scopes = [EVERYWHERE, parseKey(key).namespace];
      for (const listing of this.#listings.values())
        if (listing.wasAhead && scopes.includes(listing.query.namespace)) concerned.add(listing);
    }
    for (const { indexer, filed } of this.#indexes.values()) {
      for (const object of [previous, current]) {
        for (const value of object ? indexer(object) : []) {
          for (const listing of filed.get(value)) if (listing.query.matches(object)) concerned.add(listing);
        }
      }
    }
    return concerned;
  }
}
