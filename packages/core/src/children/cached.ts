// Finds an owner's children in the cache, or on the server where the cache cannot tell.
import { isLater, keyOf, kindId } from "../cache/key.ts";
import type { Indexer, View } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/errors.ts";
import { isOwnedByName } from "../definition/declared.ts";
import { OPERATOR_LABEL, OWNER_UID_LABEL } from "../definition/identity.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import { inventoryOf } from "./inventory.ts";
import type { OwnerRun } from "./owner-run.ts";
import { byPossibleOwner } from "./rules/marks.ts";
import { type Claim, type Claimant, claimOn, OURS_TO } from "./rules/ownership.ts";

/** A child as the cache has it. If its view holds metadata alone, so does `object`. */
export interface CachedChild {
  readonly object: KubeObject;
  readonly claim: Claim;
  readonly view: View;
}

/** As much of a run as it takes to find an object's children. */
export interface Owner extends Pick<OwnerRun, "cluster" | "definition" | "identity"> {
  readonly subject: { readonly latest: KubeObject };
  readonly state?: OwnerRun["state"];
}

/** The views that show a controller's children of one kind: those with the operator's label, and those without. */
export function childViewsOf(
  { cluster, definition, identity }: Pick<OwnerRun, "cluster" | "definition" | "identity">,
  kind: Kind,
): View[] {
  const views = cluster.cache.of(kind);
  if (!isOwnedByName({ cluster, definition }, kind)) return [views.children()];
  const unlabelled = views.unlabelledOf(definition.kind, `${OPERATOR_LABEL}!=${identity.operator}`);
  return unlabelled ? [views.children(), unlabelled] : [views.children()];
}

/** Who asks whose an object is, in this run. */
export function claimantOf({ definition, identity, state, subject }: Owner): Claimant {
  const formerManagers = definition.takeOver.fieldManagers;
  return { owner: subject.latest, identity, formerManagers, unmarked: state?.unmarked };
}

/** The whole object at a key, if it has the operator's label. It need not be this owner's. */
export function childAt({ cluster }: OwnerRun, kind: Kind, key: string): KubeObject | undefined {
  return cluster.cache.of(kind).children().get(key);
}

/** The owner's children of one kind, sorted by namespace and name. */
export function cachedChildrenOf(run: Owner, kind: Kind): CachedChild[] {
  return childrenAmong(run, kind, (view, owner) => view.lookUp(byPossibleOwner, owner));
}

/** The same for one namespace, or for none, at no cost for the children in the others. */
export function cachedChildrenIn(run: Owner, kind: Kind, namespace: string | undefined): CachedChild[] {
  return childrenAmong(run, kind, (view, owner) =>
    view.lookUp(byOwnerAndNamespace, `${owner} ${namespace ?? ""}`),
  );
}

/** Whether `cachedChildrenOf` has a key, at no cost for the other children. */
export function isCachedChild(run: Owner, kind: Kind, key: string): boolean {
  const atKey = (view: View, owner: string): KubeObject[] => {
    const object = view.get(key);
    return object && byPossibleOwner(object) === owner ? [object] : [];
  };
  return childrenAmong(run, kind, atKey).length > 0;
}

const byOwnerAndNamespace: Indexer = (object) => {
  const owner = byPossibleOwner(object);
  return owner && `${owner} ${object.metadata.namespace ?? ""}`;
};

// `candidates` is asked for the owner's uid and for its key, since a child may name either.
function childrenAmong(
  run: Owner,
  kind: Kind,
  candidates: (view: View, owner: string) => KubeObject[],
): CachedChild[] {
  const claimant = claimantOf(run);
  const { owner } = claimant;
  const found = new Map<string, CachedChild>();
  for (const view of childViewsOf(run, kind)) {
    for (const filed of [owner.metadata.uid, keyOf(owner)]) {
      for (const object of candidates(view, filed)) {
        // A child that gains or loses the label is in both views for a moment.
        const other = found.get(keyOf(object))?.object.metadata.resourceVersion;
        if (other === undefined || isLater(object.metadata.resourceVersion, other))
          found.set(keyOf(object), { object, claim: claimOn(object, claimant), view });
      }
    }
  }
  return [...found]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .flatMap(([, child]) => (OURS_TO.list.includes(child.claim) ? [child] : []));
}

/** The kinds that the owner may have children of in this cluster. Of those in its inventory, the ones found so far. */
export function ownedKindsOf(owner: Owner): readonly Kind[] {
  const { cluster, definition } = owner;
  const named = cluster.name === undefined ? definition.owns : [];
  const entries = inventoryOf(owner);
  if (entries.length === 0) return named;
  const found = entries.flatMap((it) => (it.cluster === cluster.name && cluster.discovery.recall(it)) || []);
  return [...new Map([...found, ...named].map((kind) => [kindId(kind), kind])).values()];
}

/** The owner's children of all kinds, of some of them only the metadata. */
export function childrenOf(owner: Owner): KubeObject[] {
  return ownedKindsOf(owner).flatMap((kind) => cachedChildrenOf(owner, kind).map(({ object }) => object));
}

/** Resolves once the cache can say which children of a kind in `owns` there are. A kind that is not served makes the run wait. */
export async function awaitChildren(run: OwnerRun, kind: Kind): Promise<void> {
  const { cache } = run.cluster;
  // Anyone can label a namespace, so one that we cannot read must hold up no other.
  const isLocal = cache.followsNamespaces && kind.scope !== "Cluster";
  const { namespace: home } = run.ref.object;
  const local = home !== undefined && cache.of(kind).covers(home) ? [home] : [];
  const namespaces = isLocal ? local : cache.of(kind).namespaces;
  for (const view of childViewsOf(run, kind)) {
    for (const namespace of namespaces) {
      if (view.stateOf(namespace) === "loading") await view.loaded(namespace, run.signal);
      if (view.stateOf(namespace) === "missing") run.dependencies.foundUnserved(kind);
    }
  }
}

/** Whether a watch of the kind's children has yet to have its list. */
export function isBehind(run: OwnerRun, kind: Kind): boolean {
  const cache = run.cluster.cache.of(kind);
  return cache.namespaces.some((namespace) => cache.children().stateOf(namespace) === "loading");
}

/** Whether a kind that the controller needs is not served. */
export function isUnserved(run: OwnerRun, kind: Kind): boolean {
  return run.cluster.cache.of(kind).served === false && !run.definition.optional.has(kindId(kind));
}

/** What is labelled with the owner's uid, from the server. */
export async function listLive(run: OwnerRun, client: Client, kind: Kind): Promise<KubeObject[]> {
  const cache = run.cluster.cache.of(kind);
  const lists = cache.namespaces.map(async (namespace) => {
    try {
      return await listLiveIn(run, client, kind, namespace);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const state = cache.children().stateOf(namespace);
      // Anyone can label a namespace, so one that has never let us in must hold up no deletion elsewhere.
      if (error.code === 403 ? state === "loading" : error.kindMissing && state === "missing") return [];
      throw error;
    }
  });
  return (await Promise.all(lists)).flat();
}

/** The same for one namespace, or with none for all. */
export function listLiveIn(
  run: OwnerRun,
  client: Client,
  kind: Kind,
  namespace: string | undefined,
): Promise<KubeObject[]> {
  const place = namespace ? { namespace } : { allNamespaces: true };
  return client.list(kind, { ...place, labels: { [OWNER_UID_LABEL]: run.state.uid } });
}
