// Children that go with their owner, but are out of the garbage collector's reach: in another namespace, or in none.
import { kindId } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/errors.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import { OWNER_UID_LABEL } from "./identity.ts";
import { canReference, isKept } from "./marks.ts";

/** Whether a child is such a one, so that only a finalizer on its owner can have it deleted. */
export function isUnreferenced(child: KubeBody, owner: KubeObject): boolean {
  return !isKept(child) && !canReference(owner, child.metadata?.namespace);
}

/** Whether a watch of the kind's children has yet to have its list. */
export function isBehind({ scope }: ApplyHost, kind: Kind): boolean {
  const cache = scope.env.cache.of(kind);
  return cache.namespaces.some((namespace) => cache.children().stateOf(namespace) === "loading");
}

/** Whether a kind that the controller needs is not served. */
export function isUnserved({ scope }: ApplyHost, kind: Kind): boolean {
  return scope.env.cache.of(kind).served === false && !scope.env.definition.optional.has(kindId(kind));
}

/** What is labelled with the owner's uid, from the server. */
export async function listLive({ scope }: ApplyHost, client: Client, kind: Kind): Promise<KubeObject[]> {
  const cache = scope.env.cache.of(kind);
  const lists = cache.namespaces.map(async (namespace) => {
    try {
      return await client.list(kind, {
        ...(namespace === EVERYWHERE ? { allNamespaces: true } : { namespace }),
        labels: { [OWNER_UID_LABEL]: scope.memory.uid },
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
