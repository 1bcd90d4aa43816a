// Children that go with their owner, but are out of the garbage collector's reach: in another namespace, or in none.
import { kindId } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/errors.ts";
import { OWNER_UID_LABEL } from "../definition/identity.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import type { OwnerRun } from "./owner-run.ts";
import { canReference, isKept } from "./rules/marks.ts";

/** Whether a child is such a one, so that only a finalizer on its owner can have it deleted. */
export function isUnreferenced(child: KubeBody, owner: KubeObject): boolean {
  return !isKept(child) && !canReference(owner, child.metadata?.namespace);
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
      return await client.list(kind, {
        ...(namespace === EVERYWHERE ? { allNamespaces: true } : { namespace }),
        labels: { [OWNER_UID_LABEL]: run.state.uid },
      });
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
