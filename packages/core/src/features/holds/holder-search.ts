// Asks the server what has become of holders. A hold names only a uid, which cannot be looked up, so all the
// uids that are not known by name share one list. What it finds is remembered, and later asked for by name.
import { EVERYWHERE, keyOf, parseKey } from "../../cache/key.ts";
import type { Client } from "../../client/client.ts";
import { isForbidden } from "../../client/errors.ts";
import { Multimap } from "../../collections/multimap.ts";
import { claimsAnnotationOf } from "../../definition/identity.ts";
import type { KubeObject } from "../../resource/kind.ts";
import type { ControllerHost } from "../../run/host.ts";
import { sleep } from "../../time/clock.ts";
import { claimsOf } from "./claims.ts";
import type { Finding } from "./verdict.ts";

/** What is remembered of a uid. */
interface Trail {
  /** The holder's key. */
  home?: string;
  /** The keys of the other objects that claim its holds. */
  heirs?: Set<string>;
  /** How far the last list went. Absent while one is needed. */
  listed?: "everywhere" | "install" | undefined;
}

// A restore brings stale holds one by one. The pause lets them share a list, and grows with the list's cost.
const SHORTEST_PAUSE = 1000;
const LONGEST_PAUSE = 10_000;
const PAUSE_FACTOR = 10;

/** One controller's search for holders. */
export class HolderSearch {
  readonly #host: ControllerHost;
  readonly #metadata: Client;
  readonly #trails = new Map<string, Trail>();
  #nextList = -Infinity;
  #mayListEverywhere = true;

  constructor(host: ControllerHost) {
    this.#host = host;
    this.#metadata = host.cluster.client({ metadataOnly: true, caller: { signal: host.cluster.closing } });
  }

  homeOf(uid: string): string | undefined {
    return this.#trails.get(uid)?.home;
  }

  /** Notes where a holder lives. With `isWhole`, it accounts for all its holds, so no heir has to be looked for. */
  locate(uid: string, key: string, isWhole: boolean): void {
    const trail = this.#trailOf(uid);
    trail.home = key;
    if (isWhole) trail.listed ??= "install";
  }

  noteHeir(uid: string, key: string): void {
    (this.#trailOf(uid).heirs ??= new Set()).add(key);
  }

  /** Has the next search for a uid begin with a list. */
  reopen(uid: string): void {
    const trail = this.#trails.get(uid);
    if (trail) trail.listed = undefined;
  }

  forget(uid: string): void {
    this.#trails.delete(uid);
  }

  /** Whether an object of the controller's kind is in a namespace that this install does not work in. */
  isOutside(key: string): boolean {
    return !this.#host.cluster.cache.of(this.#host.definition.kind).covers(parseKey(key).namespace);
  }

  /** Lists the kind if one of these uids needs that, and gives the objects that concern each such uid. */
  async list(uids: readonly string[]): Promise<Map<string, readonly KubeObject[]>> {
    const { clock } = this.#host;
    const { closing } = this.#host.cluster;
    const wanted = new Set(uids.filter((uid) => !this.#trails.get(uid)?.listed));
    if (wanted.size === 0) return new Map();
    if (this.#nextList > clock.now()) await sleep(this.#nextList - clock.now(), closing);
    const started = clock.now();
    const found = new Multimap<KubeObject>();
    const listed = await this.#listWidest(wanted, found);
    const pause = Math.max(SHORTEST_PAUSE, (clock.now() - started) * PAUSE_FACTOR);
    this.#nextList = clock.now() + Math.min(pause, LONGEST_PAUSE);
    for (const uid of wanted) this.#trailOf(uid).listed = listed;
    return new Map([...wanted].map((uid) => [uid, [...found.get(uid)]]));
  }

  /** What the server says of a uid, unless a list is still needed. `listed` is what `list` has just given for it. */
  async find(uid: string, listed: readonly KubeObject[] | undefined): Promise<Finding | undefined> {
    const { home, heirs = [], listed: reach } = this.#trails.get(uid) ?? {};
    if (!reach) return undefined;
    const objects = [...(listed ?? [])];
    let searched: Finding["searched"] = home === undefined ? reach : "everywhere";
    for (const key of home === undefined ? heirs : [home, ...heirs]) {
      const isOutside = this.isOutside(key);
      if (listed && (reach === "everywhere" || !isOutside)) continue;
      const { namespace, name } = parseKey(key);
      try {
        const object = await this.#host.cluster.reader.get(this.#host.definition.kind, name, { namespace });
        if (object) objects.push(object);
      } catch (error) {
        if (!isOutside || !isForbidden(error)) throw error;
        searched = "nowhere";
      }
    }
    return { objects, searched };
  }

  get #namespaces(): readonly string[] {
    return this.#host.cluster.cache.of(this.#host.definition.kind).namespaces;
  }

  #trailOf(uid: string): Trail {
    const trail = this.#trails.get(uid) ?? {};
    this.#trails.set(uid, trail);
    return trail;
  }

  async #listWidest(wanted: ReadonlySet<string>, found: Multimap<KubeObject>): Promise<Trail["listed"]> {
    const isLimited = !this.#namespaces.includes(EVERYWHERE);
    const isAnyLost = [...wanted].some((uid) => this.homeOf(uid) === undefined);
    if (!isLimited || (isAnyLost && this.#mayListEverywhere)) {
      try {
        await this.#listIn(EVERYWHERE, wanted, found);
        return "everywhere";
      } catch (error) {
        if (!isLimited || !isForbidden(error)) throw error;
        this.#mayListEverywhere = false;
      }
    }
    for (const namespace of this.#namespaces) await this.#listIn(namespace, wanted, found);
    return "install";
  }

  async #listIn(namespace: string, wanted: ReadonlySet<string>, found: Multimap<KubeObject>): Promise<void> {
    const { definition, identity } = this.#host;
    const annotation = claimsAnnotationOf(identity);
    const where = namespace === EVERYWHERE ? { allNamespaces: true } : { namespace };
    for await (const { items } of this.#metadata.pages(definition.kind, where)) {
      for (const object of items) {
        const claimed = [...claimsOf(object, annotation).values()].map(({ by }) => by);
        for (const uid of [object.metadata.uid, ...claimed].filter((each) => wanted.has(each))) {
          found.add(uid, object);
          if (uid === object.metadata.uid) this.locate(uid, keyOf(object), false);
          else this.noteHeir(uid, keyOf(object));
        }
      }
    }
  }
}
