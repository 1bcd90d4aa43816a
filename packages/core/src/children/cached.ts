// Finds an owner's children in the cache.
import { isLater, keyOf } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import { OPERATOR_LABEL } from "../definition/identity.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { OwnerRun } from "./owner-run.ts";
import { byPossibleOwner } from "./rules/marks.ts";
import { type Claim, type Claimant, claimOn, OURS_TO } from "./rules/ownership.ts";

/** A child as the cache has it. If its view holds metadata alone, so does `object`. */
export interface CachedChild {
  readonly object: KubeObject;
  readonly claim: Claim;
  readonly view: View;
}

/** The views that show a controller's children of one kind: those with the operator's label, and those without. */
export function childViewsOf(
  { cluster, definition, identity }: Pick<OwnerRun, "cluster" | "definition" | "identity">,
  kind: Kind,
): View[] {
  const views = cluster.cache.of(kind);
  const unlabelled = views.unlabelledOf(definition.kind, `${OPERATOR_LABEL}!=${identity.operator}`);
  return unlabelled ? [views.children(), unlabelled] : [views.children()];
}

/** Who asks whose an object is, in this run. */
export function claimantOf({ definition, identity, state, subject }: OwnerRun): Claimant {
  const formerManagers = definition.takeOver.fieldManagers;
  return { owner: subject.latest, identity, formerManagers, unmarked: state.unmarked };
}

/** The whole object at a key, if it has the operator's label. It need not be this owner's. */
export function childAt({ cluster }: OwnerRun, kind: Kind, key: string): KubeObject | undefined {
  return cluster.cache.of(kind).children().get(key);
}

/** The owner's children of one kind, sorted by namespace and name. */
export function cachedChildrenOf(run: OwnerRun, kind: Kind): CachedChild[] {
  const claimant = claimantOf(run);
  const { owner } = claimant;
  const found = new Map<string, CachedChild>();
  for (const view of childViewsOf(run, kind)) {
    for (const filed of [owner.metadata.uid, keyOf(owner)]) {
      for (const object of view.lookUp(byPossibleOwner, filed)) {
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

/** Resolves once the cache can say which children of a kind there are. A kind that is not served makes the run wait. */
export async function awaitChildren(run: OwnerRun, kind: Kind): Promise<void> {
  const { cache } = run.cluster;
  // Anyone can label a namespace, so one that we cannot read must hold up no other.
  const namespaces = cache
    .of(kind)
    .namespaces.filter(
      (it) => !cache.followsNamespaces || kind.scope === "Cluster" || it === run.ref.object.namespace,
    );
  for (const view of childViewsOf(run, kind)) {
    for (const namespace of namespaces) {
      if (view.stateOf(namespace) === "loading") await view.loaded(namespace, run.signal);
      if (view.stateOf(namespace) === "missing") run.dependencies.foundUnserved(kind);
    }
  }
}
