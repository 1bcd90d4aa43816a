import type { ApiRequest, ApiResponse } from "../client/request.ts";
import { formatFields, formatLabels, type Selector } from "../client/selector.ts";
import { Bag } from "../collections/bag.ts";
import { Multimap } from "../collections/multimap.ts";
import { clone } from "../json/value.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Clock } from "../time/clock.ts";
import { Availability } from "./availability.ts";
import { Bodies } from "./bodies.ts";
import { EVERYWHERE, keyFor, keyOf } from "./key.ts";
import { Listings } from "./listings.ts";
import { ReadAhead } from "./read-ahead.ts";
import { View, type ViewHost, type ViewOptions } from "./view.ts";
import { type Answer, answerOf, Write } from "./write.ts";

/** How one kind is cached. */
export interface KindCacheOptions extends Omit<ViewHost, "inFlight" | "progressed"> {
  readonly clock: Clock;
  /** A watch has had a whole list, or has found that its kind is not served. */
  progressed?(): void;
  /** The cluster began or ceased to serve a kind, or turned out not to. */
  servedChanged?(kind: Kind, served: boolean): void;
  /** Like `servedChanged`, but without the guess that a refusal is over, which may be wrong again and again. */
  servedProven?(kind: Kind, served: boolean): void;
  /** The namespaces that the operator works in, or just `EVERYWHERE`. */
  readonly namespaces: readonly string[];
  /** Whether some controller wants every object of the kind, so that one watch can serve all needs. */
  readonly whole: boolean;
  /** Whether no controller declares the kind, so that its views cover only what has been pinned in them. */
  readonly onDemand: boolean;
  /** Matches the operator's children. */
  readonly children: Selector;
}

const DOUBT = 3000;

/** Everything that is held of one kind. Each view is shared by all who ask for it, and starts on demand. */
export class KindCache {
  readonly kind: Kind;
  /** `undefined` until a watch has found out. */
  served: boolean | undefined;
  readonly bodies = new Bodies();
  readonly readAhead: ReadAhead;
  /** Absent for a declared kind, whose watches hold up the whole controller until they have synced. */
  readonly availability: Availability | undefined;
  readonly #options: KindCacheOptions;
  readonly #host: ViewHost;
  readonly #inFlight = new Bag<Write>();
  readonly #views = new Map<string, View>();
  readonly #listings = new Map<View, Listings>();
  readonly #pins = new Multimap<() => void>();
  readonly #covered: Set<string>;
  #namespaces: readonly string[] | undefined;
  #children: View | undefined;
  #cancelDoubt: (() => void) | undefined;
  #proven = true;

  constructor(kind: Kind, options: KindCacheOptions) {
    this.kind = kind;
    this.#covered = new Set(kind.scope === "Cluster" ? [EVERYWHERE] : options.namespaces);
    this.#options = options;
    this.readAhead = new ReadAhead(kind, options);
    this.availability = options.onDemand ? new Availability(options.clock) : undefined;
    this.#host = {
      ...options,
      inFlight: this.#inFlight,
      health: (store, fault) => {
        options.health?.(store, fault);
        this.availability?.noteFault(store, fault);
      },
      progressed: (served) => {
        // The other watches would otherwise go on saying for a while that there is nothing of this kind.
        if (served && this.served === false) for (const view of this.#views.values()) view.refresh("missing");
        this.#prove(served);
        this.#setServed(served);
        options.progressed?.();
      },
    };
  }

  /** The namespaces that the watches cover, or just `EVERYWHERE`. */
  get namespaces(): readonly string[] {
    return (this.#namespaces ??= [...this.#covered]);
  }

  /** Whether the watches cover a namespace. With none, whether they cover the whole cluster. */
  covers(namespace: string | undefined): boolean {
    return this.#covered.has(EVERYWHERE) || this.#covered.has(namespace ?? EVERYWHERE);
  }

  /**
   * What to pin in the view of children, for those in a namespace. Credentials for another cluster may be good for only
   * that namespace.
   */
  scopeOf(namespace: string | undefined): string {
    const isWide = this.#options.cluster === undefined && this.#covered.has(EVERYWHERE);
    return isWide ? EVERYWHERE : (namespace ?? EVERYWHERE);
  }

  /** Opens the watches of one more namespace. */
  join(namespace: string): void {
    if (this.kind.scope === "Cluster" || this.#covered.has(namespace)) return;
    this.#covered.add(namespace);
    this.#namespaces = undefined;
    for (const view of this.#views.values())
      if (!view.onDemand) this.#pins.add(namespace, view.pin(namespace));
  }

  /** Closes the watches of a namespace. */
  leave(namespace: string): void {
    if (!this.#covered.delete(namespace)) return;
    this.#namespaces = undefined;
    for (const unpin of [...this.#pins.get(namespace)]) {
      this.#pins.delete(namespace, unpin);
      unpin();
    }
  }

  /**
   * A write found the CRD going. The watches may never learn of that, if it is soon installed again,
   * so unless they do, the kind counts as served again after a while.
   */
  noteRefusal(): void {
    if (!this.served) return;
    this.#prove(false);
    this.#setServed(false);
    this.#cancelDoubt = this.#options.clock.after(DOUBT, () => this.#setServed(true));
  }

  /** Whole objects that match a selector. */
  selected(selector: Selector): View {
    const id = `${formatLabels(selector.labels ?? {})}|${formatFields(selector.fields ?? {})}`;
    return this.#view(id, selector);
  }

  /** The metadata of the objects that match some labels. */
  labelled({ labels }: Selector): View {
    return this.#view(`metadata ${formatLabels(labels)}`, { labels, metadataOnly: true });
  }

  /** Whole objects that include the operator's children. */
  children(): View {
    const { whole, children, onDemand } = this.#options;
    return (this.#children ??= onDemand
      ? this.#view("children", { ...children, onDemand })
      : this.selected(whole ? {} : children));
  }

  /**
   * The metadata of the objects that an object of kind `owner` controls, and that lack the operator's label, so that
   * `children` does not show them. Absent if that view is whole. No selector can ask for an ownerReference.
   */
  unlabelledOf(owner: Kind, labels: string): View | undefined {
    if (this.#options.whole) return undefined;
    const keeps = (object: KubeObject): boolean =>
      object.metadata.ownerReferences?.some((it) => it.controller && it.kind === owner.kind) ?? false;
    return this.#view(`controlled by ${owner.kind}`, { labels, metadataOnly: true, keeps });
  }

  /** The view of children, if some controller owns this kind. */
  get childrenIfWatched(): View | undefined {
    return this.#children;
  }

  /**
   * A view that hears of every object. It holds metadata unless the whole is at hand. A namespace that the
   * operator does not work in must be pinned in it.
   */
  everything(namespace?: string): View {
    const whole = this.#options.whole ? this.selected({}) : undefined;
    if (whole && (namespace === undefined || whole.covers(namespace))) return whole;
    const { onDemand } = this.#options;
    // A view has one watch of everywhere, or one for each namespace, and never both.
    const isApart = onDemand && namespace === undefined;
    return this.#view(isApart ? "metadata everywhere" : "metadata", { metadataOnly: true, onDemand });
  }

  /**
   * A view with the whole of every object in a namespace, or `EVERYWHERE`, which only a list by field needs. If it is
   * `onDemand`, `scopeOf` says what to pin in it.
   */
  whole(namespace: string): View {
    const whole = this.#options.whole ? this.selected({}) : undefined;
    if (whole?.covers(namespace)) return whole;
    return this.#view(this.scopeOf(namespace) === EVERYWHERE ? "whole everywhere" : "whole", {
      onDemand: true,
    });
  }

  /** The lists that runs have read from one of these views. */
  listingsIn(view: View): Listings {
    const listings = this.#listings.get(view) ?? new Listings(view, this.bodies);
    this.#listings.set(view, listings);
    return listings;
  }

  /** The view of every object's metadata, if something has asked for it. */
  get everythingIfWatched(): View | undefined {
    return this.#views.get("metadata");
  }

  /** Sends a request for one object, and shows its answer to later reads at once. */
  async track(
    request: ApiRequest,
    { writer, run }: { writer: object; run: string | undefined },
    send: () => Promise<ApiResponse>,
  ): Promise<ApiResponse> {
    const key = request.name === undefined ? undefined : keyFor(request.namespace, request.name);
    const write = request.verb === "get" ? undefined : new Write(writer, key, request, this.bodyOf(key), run);
    let answer: Answer | undefined;
    if (write) this.#inFlight.add(write);
    try {
      const response = await send();
      answer = answerOf(request, response);
      if (answer?.type === "stored" && answer.created && this.served) this.#prove(true);
      // The caller may change it, unless it is the runtime writing a status.
      if (answer?.type === "stored" && request.origin?.call !== "status")
        answer = { ...answer, object: clone(answer.object) };
      return response;
    } finally {
      if (write) this.#inFlight.delete(write);
      const answeredKey = answer?.type === "stored" ? keyOf(answer.object) : key;
      if (answer && answeredKey !== undefined) this.#learn(answeredKey, answer, write);
      write?.settle(answer);
    }
  }

  /** Takes in an object from a list that was made outside the watch. The object becomes the cache's. */
  observe(object: KubeObject): void {
    this.#learn(keyOf(object), { type: "stored", object, created: false });
  }

  refresh(): void {
    for (const view of this.#views.values()) view.refresh();
  }

  stop(): void {
    this.#cancelDoubt?.();
    this.readAhead.stop();
    this.availability?.stop();
    for (const view of this.#views.values()) view.stop();
  }

  #prove(served: boolean): void {
    if (served !== this.#proven) this.#options.servedProven?.(this.kind, served);
    this.#proven = served;
  }

  #setServed(served: boolean): void {
    const before = this.served;
    this.#cancelDoubt?.();
    this.served = served;
    if (served === (before ?? true)) return;
    this.#options.servedChanged?.(this.kind, served);
    this.availability?.changed();
  }

  #learn(key: string, answer: Answer, write?: Write): void {
    for (const view of this.#views.values()) view.learn(key, answer, write);
    if (answer.type !== "stored") return;
    this.bodies.offer(key, answer.object, this.#views.get("metadata")?.get(key)?.metadata.resourceVersion);
  }

  /** The whole object, if any view or reader holds it. It is the cache's own. */
  bodyOf(key: string | undefined): KubeObject | undefined {
    if (key === undefined) return undefined;
    for (const view of this.#views.values()) {
      const object = view.metadataOnly ? undefined : view.get(key);
      if (object) return object;
    }
    return this.bodies.get(key);
  }

  #view(id: string, options: ViewOptions): View {
    let view = this.#views.get(id);
    if (!view) {
      view = new View(this.kind, options, this.#host);
      this.#views.set(id, view);
      for (const namespace of view.onDemand ? [] : this.namespaces)
        this.#pins.add(namespace, view.pin(namespace));
    }
    return view;
  }
}
