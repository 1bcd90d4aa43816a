// The kinds of an object's children that no list in its controller names: finding them, watching them for as long as
// there are such children, and keeping the inventory by which a later process knows of them.
import { describeWay, isRemote } from "@trimtab/protocol/record";
import { kindId } from "../cache/key.ts";
import type { Client } from "../client/client.ts";
import { isApiVersion } from "../client/discovery.ts";
import { ApiError, isForbidden } from "../client/errors.ts";
import { isOwnedByName } from "../definition/declared.ts";
import { kindsOf } from "../definition/definition.ts";
import { Interruption, TerminalError } from "../definition/outcome.ts";
import { Namespace } from "../kinds/core.ts";
import { groupOf, type Kind, type KindName, type KubeObject } from "../resource/kind.ts";
import { sensitiveFieldsOf } from "../resource/sensitive.ts";
import { sleep } from "../time/clock.ts";
import { awaitChildren, cachedChildrenIn, claimantOf, listLiveIn } from "./cached.ts";
import type { Declaration } from "./declaration.ts";
import { addEntry, editInventory, inventoryOf } from "./inventory.ts";
import type { OwnerRun } from "./owner-run.ts";
import { type Entry, idOf, isAbandoned, isSameKind } from "./rules/inventory.ts";
import { claimOn, OURS_TO } from "./rules/ownership.ts";

// A new CRD is served within a second, or after five where there are several API servers. The run need not sit that out.
const PATIENCE = { tries: 20, delay: 100 };

/** An entry, and its kind in a version that is served. With none, its CRD or its namespace is gone, and so are the children. */
export interface Located {
  readonly entry: Entry;
  readonly kind: Kind | undefined;
  /** Or else it is in a namespace that the operator does not work in. */
  readonly isOutOfSight?: boolean;
}

/** One run's kinds in one cluster. */
export class RunTimeKinds {
  readonly #run: OwnerRun;
  /** The functions that end the watches, by the id of an entry. */
  readonly #watches = new Map<string, () => void>();
  readonly #located = new Map<string, Promise<Located>>();
  readonly #used = new Map<string, Entry>();

  constructor(run: OwnerRun) {
    this.#run = run;
  }

  /** The inventory's entries for this cluster. */
  get entries(): Entry[] {
    return inventoryOf(this.#run).filter(({ cluster }) => cluster === this.#run.cluster.name);
  }

  /** The kind, if it is served. One that the controller declares is taken to be, unless it is optional. */
  async find(name: KindName): Promise<Kind | undefined> {
    const { cluster, definition, dependencies, observer, signal } = this.#run;
    if (!isApiVersion(name?.apiVersion) || typeof name.kind !== "string" || name.kind === "") {
      const given = JSON.stringify({ apiVersion: name?.apiVersion, kind: name?.kind });
      const message = `${given} names no kind. Write both, as in { apiVersion: "apps/v1", kind: "Deployment" }.`;
      throw new TerminalError(message, { reason: "InvalidKind" });
    }
    const declared = kindsOf(definition).find((kind) => kindId(kind) === kindId(name));
    if (declared && cluster.name === undefined) return dependencies.isAbsent(declared) ? undefined : declared;
    const found = await this.#noting(name, cluster.discovery.find(name, signal));
    observer.discovered(cluster.name, name, found);
    return found && this.#asDefined(found);
  }

  /** Gives a CRD that has just been applied a moment to be served. */
  async awaitServed(name: KindName): Promise<void> {
    const { cluster, signal } = this.#run;
    for (let tries = cluster.dryRun ? 0 : PATIENCE.tries; tries > 0; tries--) {
      if (await cluster.discovery.find(name, signal)) return;
      await sleep(PATIENCE.delay, signal);
    }
  }

  /** What to throw for a kind that is not served. The object runs again when it is. */
  notServed({ apiVersion, kind }: KindName): Interruption {
    const { cluster, definition, lookup } = this.#run;
    // An optional kind has a watch that finds out.
    if (cluster.name !== undefined || !definition.optional.has(kindId({ apiVersion, kind })))
      lookup.subscriptions.awaitKind(cluster.discovery, { apiVersion, kind });
    const problem = `${kind} (${apiVersion}) is not served${describeWay(cluster.name)}`;
    return new Interruption("waiting", "KindNotServed", `${problem}. Check both names, or install its CRD`);
  }

  /**
   * Resolves when a child may be written. The watch comes first, so that a kind which may not be listed never gets
   * into the inventory, where it would hold up the owner's deletion.
   */
  async admit({ kind, namespace, name, origin }: Declaration, dryRun: boolean): Promise<void> {
    const run = this.#run;
    const entry = { cluster: run.cluster.name, apiVersion: kind.apiVersion, kind: kind.kind, namespace };
    this.#used.set(idOf(entry), entry);
    const isServed = await this.#watch(kind, namespace).catch((error: unknown) => {
      if (isForbidden(error) && !dryRun)
        run.observer.refused(origin, { kind, namespace, name, cluster: entry.cluster }, error);
      throw error;
    });
    if (!isServed) throw this.notServed(kind);
    if (dryRun) return;
    await run.protect?.();
    await addEntry(run, entry);
  }

  /** Resolves when the cache can say which children of a kind there are, in that kind's version. */
  async syncKind(kind: Kind): Promise<void> {
    if (isOwnedByName(this.#run, kind)) return awaitChildren(this.#run, kind);
    const entries = this.entries.filter((entry) => isSameKind(entry, kind));
    const located = await this.sync(entries.map((entry) => ({ ...entry, apiVersion: kind.apiVersion })));
    if (located.some((it) => it.kind && it.kind.version !== kind.version)) throw this.notServed(kind);
  }

  /** The same for some entries, or for all. */
  async sync(entries = this.entries): Promise<Located[]> {
    const { subject } = this.#run;
    const locating = entries.flatMap((entry) =>
      isAbandoned(subject.latest, kindId(entry)) ? [] : this.#locate(entry),
    );
    // The first failure in the inventory's order, so that the condition does not change from run to run.
    await Promise.allSettled(locating);
    const located: Located[] = [];
    for (const each of locating) located.push(await each);
    return located;
  }

  /** What is labelled with the owner's uid where an entry says, from the server. */
  async listLive(client: Client, kind: Kind, entry: Entry): Promise<KubeObject[]> {
    const listing = listLiveIn(this.#run, client, kind, entry.namespace);
    return (await listing.catch((error: unknown) => this.#unlessNamespaceIsGone(entry, error))) ?? [];
  }

  /** Takes the entries that have no child left out of the inventory, and ends their watches. */
  async dropEmpty(): Promise<void> {
    const { entries } = this;
    if (entries.length === 0) return;
    const inUse = new Set(entries.filter((entry) => this.#used.has(idOf(entry))).map(idInAnyVersionOf));
    const verdicts = await Promise.all(
      entries.map((entry) => this.#isEmpty(entry, inUse).catch(unlessRefused)),
    );
    const empty = new Set(entries.filter((_entry, index) => verdicts[index]).map(idOf));
    await editInventory(this.#run, (all) => all.filter((entry) => !empty.has(idOf(entry))));
    for (const id of empty) this.#watches.get(id)?.();
  }

  async #isEmpty(entry: Entry, inUse: ReadonlySet<string>): Promise<boolean> {
    const run = this.#run;
    if (this.#used.has(idOf(entry))) return false;
    // A kind has the same objects in each of its versions.
    if (inUse.has(idInAnyVersionOf(entry))) return true;
    if (isAbandoned(run.subject.latest, kindId(entry))) return true;
    const { kind, isOutOfSight } = await this.#locate(entry);
    if (!kind) return !isOutOfSight;
    if (cachedChildrenIn(run, kind, entry.namespace).length > 0) return false;
    // The watch may lag behind a write that got no answer.
    const live = await this.listLive(run.clients.running, kind, entry);
    return !live.some((child) => OURS_TO.list.includes(claimOn(child, claimantOf(run))));
  }

  // The right to look into a namespace goes with it.
  async #unlessNamespaceIsGone({ namespace }: Entry, error: unknown): Promise<void> {
    const run = this.#run;
    if (!isForbidden(error) || namespace === undefined) throw error;
    const { clients } = isRemote(run.cluster.name) ? run : run.home;
    if ((await clients.running.get(Namespace, namespace).catch(unlessRefused)) !== undefined) throw error;
  }

  #locate(entry: Entry): Promise<Located> {
    const { cluster, observer, signal } = this.#run;
    const locate = async (isRetry = false): Promise<Located> => {
      const found = await this.#noting(entry, cluster.discovery.findInAnyVersion(entry, signal));
      observer.discovered(cluster.name, found ?? entry, found);
      // A CRD cannot change its scope, so this is another one.
      if (!found || (found.scope === "Cluster") !== (entry.namespace === undefined))
        return { entry, kind: undefined };
      const kind = this.#asDefined(found);
      // Anyone who can edit the object can write an entry, and must not have the operator look elsewhere.
      if (cluster.name === undefined && !cluster.cache.of(kind).covers(entry.namespace))
        return { entry, kind: undefined, isOutOfSight: true };
      if (await this.#watch(kind, entry.namespace)) return { entry, kind };
      if (isRetry) throw this.notServed(kind);
      return locate(true);
    };
    const unlessGone = async (error: unknown): Promise<Located> => {
      await this.#unlessNamespaceIsGone(entry, error);
      return { entry, kind: undefined };
    };
    const located = this.#located.get(idOf(entry)) ?? locate().catch(unlessGone);
    this.#located.set(idOf(entry), located);
    return located;
  }

  // Says whether the kind is served.
  async #watch(kind: Kind, namespace: string | undefined): Promise<boolean> {
    const { cluster, lookup, observer, signal } = this.#run;
    if (isOwnedByName(this.#run, kind)) return true;
    const found = await this.#noting(kind, cluster.discovery.find(kind, signal));
    observer.discovered(cluster.name, kind, found);
    if (!found) return false;
    if (found.plural !== kind.plural || found.scope !== kind.scope) {
      const message = `The cluster has ${kind.kind} with the plural ${found.plural} and the scope ${found.scope}.`;
      throw new TerminalError(`${message} Define the kind with those.`, { reason: "InvalidKind" });
    }
    if (sensitiveFieldsOf(kind).length > 0) cluster.discovery.prefer(kind);
    const id = idOf({ cluster: cluster.name, apiVersion: kind.apiVersion, kind: kind.kind, namespace });
    if (!this.#watches.has(id)) this.#watches.set(id, lookup.subscriptions.watchChildren(kind, namespace));
    const cache = cluster.cache.of(kind);
    const [view, scope] = [cache.children(), cache.scopeOf(namespace)];
    // It would otherwise take a moment to notice that the CRD is back.
    if (view.stateOf(scope) === "missing") view.refresh("missing");
    await this.#noting(kind, view.loaded(scope, signal));
    if (view.stateOf(scope) !== "missing") return true;
    cluster.discovery.forget(kind);
    return false;
  }

  // These requests are no run's own, so its record would otherwise not have their failure.
  #noting<T>(name: KindName, asking: Promise<T>): Promise<T> {
    return asking.catch((error: unknown) => {
      if (error instanceof ApiError) this.#run.observer.failedToFind(this.#run.cluster.name, name, error);
      throw error;
    });
  }

  #asDefined(found: Kind): Kind {
    const { controllers, cluster } = this.#run;
    const isSame = (kind: Kind): boolean =>
      kindId(kind) === kindId(found) && kind.plural === found.plural && kind.scope === found.scope;
    const defined = controllers.flatMap(kindsOf).find(isSame);
    if (defined) cluster.discovery.prefer(defined);
    return defined ?? found;
  }
}

function idInAnyVersionOf({ apiVersion, kind, namespace }: Entry): string {
  return `${groupOf(apiVersion)} ${kind} ${namespace ?? ""}`;
}

// Not knowing keeps the entry. A prune or a deletion that needs the answer says what is wrong.
function unlessRefused(error: unknown): false {
  if (!(error instanceof ApiError)) throw error;
  return false;
}
