// The objects that a controller's objects keep from being deleted. Each holder has a finalizer of its own on
// what it holds, so nothing is counted, and a restart finds every hold where it matters.
import { EVERYWHERE, keyOf, placeOf } from "../../cache/key.ts";
import type { Change } from "../../cache/overlay.ts";
import type { Client } from "../../client/client.ts";
import type { Selection } from "../../controller/selection.ts";
import { claimsAnnotationOf } from "../../definition/identity.ts";
import { pauseOf } from "../../definition/paused.ts";
import { hasFinalizer } from "../../resource/metadata-edits.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import type { ControllerHost } from "../../run/host.ts";
import { claimsOf } from "./claims.ts";
import { HeldObjects } from "./held-objects.ts";
import { HolderSearch } from "./holder-search.ts";
import { holdersOf } from "./marks.ts";
import { Newcomers } from "./newcomers.ts";
import { HoldSweep } from "./sweep.ts";
import { mayBeCopy } from "./verdict.ts";

const byUid = (object: KubeObject): string => object.metadata.uid;

/** Whether a controller's handler can take a hold. */
export function canHold({ handlers, writes, clusters }: ControllerHost["definition"]): boolean {
  return (Boolean(handlers.finalize) && writes.length > 0) || clusters.includes("secret");
}

/** One controller's holds. */
export class Holds {
  readonly held: HeldObjects;
  readonly sweep: HoldSweep;
  /** The annotation with a holder's claims. */
  readonly annotation: string;
  readonly #host: ControllerHost;
  readonly #selection: Selection;
  readonly #search: HolderSearch;
  readonly #newcomers: Newcomers;
  readonly #releasing = new Set<string>();
  // Each reader of an object asks about the same change.
  readonly #altered = new WeakMap<Change<unknown>, boolean>();

  constructor(host: ControllerHost, selection: Selection, enqueue: (key: string) => void) {
    const { matching, all } = selection;
    const rerun = (uid: string): void => {
      for (const holder of matching.lookUp(byUid, uid)) enqueue(keyOf(holder));
    };
    this.#host = host;
    this.#selection = selection;
    this.annotation = claimsAnnotationOf(host.identity);
    this.#search = new HolderSearch(host);
    this.#newcomers = new Newcomers(host.definition.kind.scope === "Namespaced");
    this.held = new HeldObjects(host, all ?? matching, {
      found: (uid, isBorn) => {
        if (isBorn) this.#search.reopen(uid);
        // The object may be a copy, and only a run shows whether its holder needs it.
        if (isBorn && this.sweep.isOpen) rerun(uid);
        this.sweep.suspect(uid);
      },
      blocks: (uid, place) => this.sweep.hurry(uid, place),
      ended: (uid, place) => {
        this.sweep.settle(uid, place);
        if (this.held.placesOf(uid).size === 0) this.#search.forget(uid);
      },
    });
    this.sweep = new HoldSweep({
      controller: host,
      held: this.held,
      search: this.#search,
      newcomers: this.#newcomers,
      cached: (uid) => this.#cached(uid),
      isReleasing: (uid) => this.#releasing.has(uid),
      rerun,
    });
    matching.onNamespace(EVERYWHERE, (change) => this.#onHolder(change));
  }

  /** One of the controller's objects has changed, and may be a holder that is going or has been resumed. */
  noteChange({ previous, current }: Change<unknown>): void {
    if (!previous) return;
    const { uid } = previous.metadata;
    const isGoing = uid !== current?.metadata.uid || current.metadata.deletionTimestamp;
    if (isGoing || pauseOf(previous) !== undefined) this.#suspect(uid);
  }

  /** Whether an object has the hold with this uid. */
  has(uid: string, object: KubeObject): boolean {
    return hasFinalizer(object, this.held.prefix + uid);
  }

  /** Whether a change adds or removes a hold. */
  isAltered(change: Change<unknown>): boolean {
    const { previous, current } = change;
    if (!previous || !current || !(previous.metadata.finalizers ?? current.metadata.finalizers)) return false;
    const { prefix } = this.held;
    const isAltered =
      this.#altered.get(change) ?? holdersOf(previous, prefix).join() !== holdersOf(current, prefix).join();
    this.#altered.set(change, isAltered);
    return isAltered;
  }

  /** Holds an object, unless its deletion has begun. Gives it as it then is. */
  async take(client: Client, holder: KubeObject, kind: Kind, key: string): Promise<KubeObject | undefined> {
    const { uid } = holder.metadata;
    this.#search.locate(uid, keyOf(holder), this.held.placesOf(uid).size === 0);
    const object = await this.held.take(client, holder, kind, key);
    this.sweep.wake(placeOf(kind, key));
    return object;
  }

  /** The uid in a hold on an object that may have been this holder's own before it was restored. */
  formerUidOf(uid: string, object: KubeObject): string | undefined {
    if (!this.#newcomers.has(uid)) return undefined;
    return holdersOf(object, this.held.prefix).find((other) => {
      const holder = this.#cached(other);
      const { namespace } = this.#cached(uid)?.metadata ?? {};
      return !holder || (holder.metadata.namespace !== namespace && namespace === object.metadata.namespace);
    });
  }

  /** Takes in a holder's claims. */
  recall(holder: KubeObject): void {
    for (const claim of claimsOf(holder, this.annotation).values()) {
      this.held.recall(claim);
      if (claim.by !== holder.metadata.uid && this.held.placesOf(claim.by).size > 0)
        this.#search.noteHeir(claim.by, keyOf(holder));
    }
  }

  /** Whether a holder has anything to let go of. */
  concerns(holder: KubeObject): boolean {
    const { uid, annotations } = holder.metadata;
    this.held.widen();
    return this.held.placesOf(uid).size > 0 || annotations?.[this.annotation] !== undefined;
  }

  /** Lets go of those of a holder's holds that are `chosen`. */
  async release(client: Client, holder: KubeObject, chosen: (place: string) => boolean): Promise<void> {
    const { uid } = holder.metadata;
    for (const place of [...this.held.placesOf(uid)].filter(chosen)) {
      if (this.sweep.isDisowned(uid, place)) continue;
      // A restored object may rely on a copy, and the sweep finds that out.
      if (this.sweep.isRefused(place) || mayBeCopy(holder, { uid, place }, this.#host.identity)) {
        this.sweep.disown(uid, place);
        continue;
      }
      await this.held.release(client, place, [uid]).catch((error: unknown) => {
        if (this.held.isWritable(place)) throw error;
        // What an earlier version held is no business of this run's.
        this.sweep.disown(uid, place, error);
      });
    }
  }

  /** Lets go once the holder's own finalizer is off. Until then `finalize` may have to run again. */
  async releaseAfter(client: Client, holder: KubeObject, letHolderGo: () => Promise<void>): Promise<void> {
    const { uid } = holder.metadata;
    this.#releasing.add(uid);
    try {
      this.recall(holder);
      // The holder is the only record of these, so they must not outlast it.
      await this.release(client, holder, (place) => !this.held.isWatched(place));
      await letHolderGo();
      // No later run could mend a failure, so that is left to the sweep.
      await this.release(client, holder, () => true).catch(() => undefined);
    } finally {
      this.#releasing.delete(uid);
      this.#suspect(uid);
    }
  }

  /** A reconcile has ended, so the object has claimed what it relies on. */
  reconciled(holder: KubeObject): void {
    if (this.#newcomers.delete(holder)) this.sweep.wake(holder.metadata.uid);
  }

  /** Has a holder's holds released if it turns out to be gone, as after a crash or a finalizer removed by hand. */
  #suspect(uid: string): void {
    this.sweep.suspect(uid);
    this.sweep.wake(uid);
  }

  #onHolder({ previous, current }: Change<unknown>): void {
    const { definition, identity } = this.#host;
    const isSame = previous?.metadata.uid === current?.metadata.uid;
    if (previous && (!isSame || !hasFinalizer(current, identity.finalizer))) this.reconciled(previous);
    if (!current) return;
    const claims = current.metadata.annotations?.[this.annotation];
    if (claims !== (isSame ? previous?.metadata.annotations?.[this.annotation] : undefined)) {
      this.recall(current);
      this.sweep.wake(current.metadata.uid);
    }
    if (canHold(definition) && !isSame && claims === undefined && hasFinalizer(current, identity.finalizer))
      this.#newcomers.add(current);
  }

  #cached(uid: string): KubeObject | undefined {
    const { definition, identity, cluster } = this.#host;
    const { all, matching } = this.#selection;
    const own = matching.lookUp(byUid, uid)[0] ?? all?.lookUp(byUid, uid)[0];
    if (own || !identity.partition) return own;
    // Most holders are in other partitions, and their metadata spares a list for each.
    return cluster.cache.of(definition.kind).everything().lookUp(byUid, uid)[0];
  }
}
