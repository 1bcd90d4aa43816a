// Finds an owner's children in the cache.
import { isLater, keyOf } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import type { Environment } from "./environment.ts";
import { OPERATOR_LABEL } from "./identity.ts";
import { byPossibleOwner } from "./marks.ts";
import { claimOn, OURS_TO, type Claim, type Claimant } from "./ownership.ts";
import type { Scope } from "./scope.ts";

/** A child as the cache has it. If its view holds metadata alone, so does `object`. */
export interface Kin {
  readonly object: KubeObject;
  readonly claim: Claim;
  readonly view: View;
}

/** The views that show a controller's children of one kind: those with the operator's label, and those without. */
export function childViewsOf({ cache, definition, identity }: Environment, kind: Kind): View[] {
  const views = cache.of(kind);
  const unlabelled = views.unlabelledOf(definition.kind, `${OPERATOR_LABEL}!=${identity.operator}`);
  return unlabelled ? [views.children(), unlabelled] : [views.children()];
}

/** Who asks whose an object is, in this run. */
export function claimantOf({ scope: { env, memory }, subject }: ApplyHost): Claimant {
  const formerManagers = env.definition.takeOver.fieldManagers;
  return { owner: subject.latest, identity: env.identity, formerManagers, unmarked: memory.unmarked };
}

/** The whole object at a key, if it has the operator's label. It need not be this owner's. */
export function childAt({ env }: Scope, kind: Kind, key: string): KubeObject | undefined {
  return env.cache.of(kind).children().get(key);
}

/** The owner's children of one kind, sorted by namespace and name. */
export function kinOf(host: ApplyHost, kind: Kind): Kin[] {
  const claimant = claimantOf(host);
  const { owner } = claimant;
  const found = new Map<string, Kin>();
  for (const view of childViewsOf(host.scope.env, kind)) {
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
    .flatMap(([, kin]) => (OURS_TO.list.includes(kin.claim) ? [kin] : []));
}

/** Resolves once the cache can say which children of a kind there are. A kind that is not served makes the run wait. */
export async function loadKin({ scope }: ApplyHost, kind: Kind): Promise<void> {
  const { cache, followsNamespaces } = scope.env;
  // Anyone can label a namespace, so one that we cannot read must hold up no other.
  const namespaces = cache
    .of(kind)
    .namespaces.filter(
      (it) => !followsNamespaces || kind.scope === "Cluster" || it === scope.ref.object.namespace,
    );
  for (const view of childViewsOf(scope.env, kind)) {
    for (const namespace of namespaces) {
      if (view.stateOf(namespace) === "loading") await view.loaded(namespace, scope.signal);
      if (view.stateOf(namespace) === "missing") scope.foundUnserved(kind);
    }
  }
}
