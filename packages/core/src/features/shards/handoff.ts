// A shard watches only the children with its label. Those of an object that was moved here still have another,
// and a run would neither list, prune nor clean them up. So they are fetched over before the object's first run.
import { EVERYWHERE, keyOf } from "../../cache/key.ts";
import type { View } from "../../cache/view.ts";
import { byOwner } from "../../children/rules/marks.ts";
import type { Client } from "../../client/client.ts";
import { ApiError, isAbsence } from "../../client/errors.ts";
import type { Feature } from "../../controller/loop.ts";
import { CONTROLLER_LABEL, OPERATOR_LABEL, OWNER_UID_LABEL } from "../../definition/identity.ts";
import { pauseOf } from "../../definition/paused.ts";
import { isClusterFault } from "../../events/faults.ts";
import { hasFinalizer } from "../../resource/metadata-edits.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import type { RunHooks } from "../../run/hooks.ts";
import type { ControllerHost } from "../../run/host.ts";
import { labelOfShard, SHARD_LABEL } from "./label.ts";

// For more owners than this, the children of all other shards are gone through, a page at a time.
const MOST_NAMED_OWNERS = 100;
const AT_ONCE = 16;

/** Why a child could not be relabelled, by its owner's key. That must hold up no other owner. */
type Refusals = ReadonlyMap<string, ApiError>;

const SETTLED = Promise.resolve<Refusals>(new Map());

/** Has each object's first run in a shard wait until its children are there too. */
export function handOverChildren(shard: string): Feature {
  return ({ host, selection }) => {
    if (host.definition.owns.length === 0) return {};
    const handoff = new ShardHandoff(host, selection.matching, shard);
    const runHooks: RunHooks = { preparing: (object) => handoff.settle(object) };
    return {
      run: () => runHooks,
      forgot: (key) => handoff.forget(key),
      // A search that is under way passes over the children of an object that has just been paused.
      changed({ key, current }) {
        if (current && !isMovable(current)) handoff.forget(key);
      },
    };
  };
}

function isMovable(owner: KubeObject | undefined): boolean {
  return owner !== undefined && pauseOf(owner) === undefined;
}

/** The objects of one controller whose children are known to be in this shard. One search serves all who wait. */
class ShardHandoff {
  readonly #host: ControllerHost;
  readonly #view: View;
  readonly #client: Client;
  readonly #label: string | undefined;
  readonly #settled = new Map<string, Promise<Refusals>>();
  #current: Promise<unknown> = SETTLED;
  #next: Promise<Refusals> | undefined;

  constructor(host: ControllerHost, view: View, shard: string) {
    const {
      cluster,
      identity: { fieldManager },
    } = host;
    this.#host = host;
    this.#view = view;
    this.#client = cluster.client({ fieldManager, caller: { writer: this, signal: cluster.closing } });
    this.#label = labelOfShard(shard);
  }

  /** Resolves when the object's children are in this shard's cache. */
  async settle(object: KubeObject): Promise<void> {
    const key = keyOf(object);
    if (!this.#settled.has(key) && !this.#mayHaveChildren(object)) this.#settled.set(key, SETTLED);
    const search = this.#settled.get(key) ?? (this.#next ??= this.#current.then(() => this.#search()));
    const refusal = (await search).get(key);
    if (refusal) throw refusal;
  }

  forget(key: string): void {
    this.#settled.delete(key);
  }

  // A child that no owner reference reaches is made only after the finalizer is on.
  #mayHaveChildren(object: KubeObject & { status?: { observedGeneration?: number } }): boolean {
    const { definition, identity } = this.#host;
    const isTracked = definition.managesStatus && definition.condition === "Ready";
    return (
      !isTracked || (object.status?.observedGeneration ?? 0) > 0 || hasFinalizer(object, identity.finalizer)
    );
  }

  // A search passes over a namespace whose watches have not synced, so it says nothing of the owners there.
  #isSearchable({ metadata: { namespace } }: KubeObject): boolean {
    const { definition } = this.#host;
    const { cache } = this.#host.cluster;
    if (!cache.followsNamespaces || !namespace) return true;
    return definition.owns.every(
      (kind) =>
        kind.scope === "Cluster" ||
        ["synced", "missing"].includes(cache.of(kind).children().stateOf(namespace) ?? ""),
    );
  }

  #search(): Promise<Refusals> {
    this.#next = undefined;
    const owners = this.#view
      .inNamespace(EVERYWHERE)
      .filter(
        (object) => !this.#settled.has(keyOf(object)) && isMovable(object) && this.#isSearchable(object),
      );
    const keys = new Map(owners.map((owner) => [owner.metadata.uid, keyOf(owner)]));
    const search = this.#fetchOver(keys);
    for (const key of keys.values()) this.#settled.set(key, search);
    const unsettle = (failed: Iterable<string>): void => {
      for (const key of failed) if (this.#settled.get(key) === search) this.forget(key);
    };
    this.#current = search.then(
      (refusals) => unsettle(refusals.keys()),
      () => unsettle(keys.values()),
    );
    return search;
  }

  async #fetchOver(keys: ReadonlyMap<string, string>): Promise<Refusals> {
    const { definition, identity } = this.#host;
    const { cache } = this.#host.cluster;
    const refusals = new Map<string, ApiError>();
    if (keys.size === 0) return refusals;
    const labels = [
      `${OPERATOR_LABEL}=${identity.operator},${CONTROLLER_LABEL}=${identity.controller}`,
      this.#label === undefined ? SHARD_LABEL : `${SHARD_LABEL}!=${this.#label}`,
      ...(keys.size > MOST_NAMED_OWNERS ? [] : [`${OWNER_UID_LABEL} in (${[...keys.keys()].join()})`]),
    ].join();
    const ownerOf = (child: KubeObject): string => keys.get(byOwner(child) ?? "") ?? "";
    // An owner may have moved on, or been paused, meanwhile.
    const isOurs = (child: KubeObject): boolean => isMovable(this.#view.get(ownerOf(child)));
    const fetch = (kind: Kind, child: KubeObject): Promise<void> =>
      this.#relabel(kind, child).catch((error: unknown) => {
        if (!(error instanceof ApiError) || isClusterFault(error)) throw error;
        refusals.set(ownerOf(child), error);
      });

    for (const kind of definition.owns) {
      const children = cache.of(kind).children();
      for (const namespace of cache
        .of(kind)
        .namespaces.filter((each) => children.stateOf(each) === "synced")) {
        const place = namespace === EVERYWHERE ? { allNamespaces: true } : { namespace };
        for await (const { items } of this.#client.pages(kind, { ...place, labels })) {
          const foreign = items.filter(isOurs);
          while (foreign.length > 0) {
            const batch = foreign.splice(0, AT_ONCE).filter(isOurs);
            await Promise.all(batch.map((child) => fetch(kind, child)));
          }
        }
      }
    }
    return refusals;
  }

  async #relabel(kind: Kind, { metadata: { name, namespace, uid } }: KubeObject): Promise<void> {
    const patch = { metadata: { uid, labels: { [SHARD_LABEL]: this.#label ?? null } } };
    await this.#client.patch(kind, name, patch, { namespace }).catch((error: unknown) => {
      const isNamesake =
        error instanceof ApiError && error.causes.some(({ field }) => field === "metadata.uid");
      if (!isAbsence(error) && !isNamesake) throw error;
    });
  }
}
