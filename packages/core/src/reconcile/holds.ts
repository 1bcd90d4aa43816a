// The objects that a controller's objects keep from being deleted. Each holder has a finalizer of its own on
// what it holds, so nothing is counted, and a restart finds every hold where it matters.
import { kindId, parseKey } from "../cache/key.ts";
import { Multimap } from "../collections/multimap.ts";
import type { Change } from "../cache/overlay.ts";
import { EVERYWHERE } from "../cache/view.ts";
import { Client } from "../client/client.ts";
import { editGuarded, type GuardedEdit } from "../client/guarded-edit.ts";
import type { Edit } from "../json/diff.ts";
import { Queue, type Job } from "../queue/queue.ts";
import { addFinalizerEdits, holds, removeFinalizerEdits } from "../resource/finalizer.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { Environment } from "./environment.ts";
import { holdPrefixOf } from "./identity.ts";
import { Interruption } from "./outcome.ts";
import type { Selection } from "./selection.ts";

/** Names an object that can be held. */
export function placeOf(kind: Kind, key: string): string {
  return `${kindId(kind)} ${key}`;
}

const byUid = (object: KubeObject): string => object.metadata.uid;

/** One controller's holds. */
export class Holds {
  readonly #env: Environment;
  readonly #selection: Selection;
  readonly #prefix: string;
  /** Places by their holder's uid. */
  readonly #held = new Multimap<string>();
  readonly #turns = new Map<string, Promise<unknown>>();
  readonly #releasing = new Set<string>();
  /** Holders that may have gone without letting go, by uid. */
  readonly #suspects: Queue;
  #isOpen = false;

  constructor(env: Environment, selection: Selection) {
    const { clock, definition, cache } = env;
    this.#env = env;
    this.#selection = selection;
    this.#prefix = holdPrefixOf(env.identity);
    const backoff = { first: 500, longest: 60_000 };
    this.#suspects = new Queue({ clock, concurrency: 1, backoff, run: (job) => void this.#sweep(job) });
    for (const kind of definition.writes) {
      cache
        .of(kind)
        .everything()
        .onNamespace(EVERYWHERE, (change) => this.#onChange(kind, change));
    }
  }

  open(): void {
    this.#isOpen = true;
    for (const uid of this.#held.keys()) this.suspect(uid);
    this.#suspects.open();
  }

  standBy(): void {
    this.#isOpen = false;
    this.#suspects.hold();
  }

  close(): void {
    this.#suspects.close();
  }

  /** Whether a holder has its finalizer on an object. */
  has(uid: string, object: KubeObject): boolean {
    return holds(object, this.#prefix + uid);
  }

  /** Whether a change adds or removes a hold. */
  isAltered({ previous, current }: Change<unknown>): boolean {
    return Boolean(previous && current) && this.#holders(previous).join() !== this.#holders(current).join();
  }

  /** Holds an object, unless its deletion has begun. Gives it as it then is. */
  take(client: Client, uid: string, kind: Kind, key: string): Promise<KubeObject | undefined> {
    // Noted first: a write that gets no answer may have been carried out.
    this.#held.add(uid, placeOf(kind, key));
    return this.#edit(client, placeOf(kind, key), (object) => addFinalizerEdits(object, this.#prefix + uid));
  }

  /** Lets go of all that a holder holds, except the places in `kept`. */
  async release(client: Client, uid: string, kept?: ReadonlySet<string>): Promise<void> {
    for (const place of [...this.#held.get(uid)].filter((candidate) => !kept?.has(candidate))) {
      await this.#edit(client, place, (object) => removeFinalizerEdits(object, this.#prefix + uid));
      this.#held.delete(uid, place);
    }
  }

  /** Lets go once the holder's own finalizer is off. Until then `finalize` may have to run again. */
  async releaseAfter(client: Client, uid: string, letHolderGo: () => Promise<void>): Promise<void> {
    this.#releasing.add(uid);
    try {
      await letHolderGo();
      // No later run could mend a failure, so that is left to the sweep.
      await this.release(client, uid).catch(() => undefined);
    } finally {
      this.#releasing.delete(uid);
      this.suspect(uid);
    }
  }

  /** Has a holder's holds released if it turns out to be gone, as after a crash or a finalizer removed by hand. */
  suspect(uid: string): void {
    // A standby would collect every holder that there ever was, and `open` suspects those that are left.
    if (this.#isOpen && this.#held.get(uid).size > 0) this.#suspects.add(uid, { type: "deleting" });
  }

  #onChange(kind: Kind, { key, previous, current }: Change<unknown>): void {
    const [before, after] = [this.#holders(previous), new Set(this.#holders(current))];
    for (const uid of before) if (!after.delete(uid)) this.#held.delete(uid, placeOf(kind, key));
    for (const uid of after) {
      this.#held.add(uid, placeOf(kind, key));
      this.suspect(uid);
    }
  }

  #holders(object: KubeObject | undefined): string[] {
    const ours = object?.metadata.finalizers?.filter((name) => name.startsWith(this.#prefix)) ?? [];
    return ours.map((name) => name.slice(this.#prefix.length));
  }

  // The holders of one object take turns, or each would conflict with all the others.
  #edit(
    client: Client,
    place: string,
    plan: (object: KubeObject) => Edit[],
  ): Promise<KubeObject | undefined> {
    const { definition, cache, closing } = this.#env;
    const kind = definition.writes.find((candidate) => place.startsWith(placeOf(candidate, "")));
    if (!kind) return Promise.resolve(undefined);
    const key = place.slice(placeOf(kind, "").length);
    const { namespace, name } = parseKey(key);
    const reread = (): Promise<KubeObject | undefined> => client.get(kind, name, { namespace });
    const edit = async (): Promise<KubeObject | undefined> => {
      const cached = cache.of(kind).everything().get(key);
      // The cache serves to plan a patch, which tests what it assumes. That none is needed, only the server can say.
      const start = cached && plan(cached).length > 0 ? cached : await reread();
      const send: GuardedEdit["send"] = (patch) =>
        client.patch(kind, name, patch, { type: "json", namespace });
      return start && editGuarded(start, { plan, send, reread, signal: closing });
    };
    const turn = (this.#turns.get(place) ?? Promise.resolve()).then(edit, edit);
    const leave = (): void => void (this.#turns.get(place) === turn && this.#turns.delete(place));
    this.#turns.set(place, turn);
    turn.then(leave, leave);
    return turn;
  }

  async #sweep(job: Job): Promise<void> {
    const { cache, faults, identity, closing: signal } = this.#env;
    const uid = job.key;
    const client = new Client(cache.channelFor(this, signal), identity);
    try {
      if (this.#held.get(uid).size > 0 && !this.#releasing.has(uid) && (await this.#isGone(client, uid))) {
        await this.release(client, uid);
      }
      faults.clear(this);
      job.finish({ type: "over" });
    } catch (error) {
      if (!signal.aborted && !(error instanceof Interruption)) faults.report(this, error as Error);
      job.finish({ type: "failed" });
    }
    job.unlock();
  }

  async #isGone(client: Client, uid: string): Promise<boolean> {
    const { definition, identity, cache } = this.#env;
    const needsHolds = (object: KubeObject): boolean =>
      object.metadata.uid === uid &&
      (!object.metadata.deletionTimestamp || holds(object, identity.finalizer));
    const { all, matching } = this.#selection;
    // Most holders are in other shards, and their metadata spares a list for each.
    const known = identity.shard === undefined ? (all ?? matching) : cache.of(definition.kind).everything();
    if (known.lookUp(byUid, uid).some(needsHolds)) return false;
    // Another process may have held it for an object that our watch has yet to show.
    for (const namespace of cache.of(definition.kind).namespaces) {
      const place = namespace === EVERYWHERE ? { allNamespaces: true } : { namespace };
      for await (const { items } of client.pages(definition.kind, place))
        if (items.some(needsHolds)) return false;
    }
    return true;
  }
}
