import { isRemote, type ObjectRef } from "@trimtab/protocol/record";
import { type Kind, type KubeObject, qualifiedPlural } from "../resource/kind.ts";

/** An object's place within its kind: `namespace/name`, or the name alone for a cluster-scoped one. */
export function keyFor(namespace: string | undefined, name: string): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** The key of a stored object. */
export function keyOf(object: KubeObject): string {
  return keyFor(object.metadata.namespace, object.metadata.name);
}

/** The parts of a key. No name holds a slash. */
export function parseKey(key: string): { namespace: string | undefined; name: string } {
  const slash = key.indexOf("/");
  return { namespace: slash < 0 ? undefined : key.slice(0, slash), name: key.slice(slash + 1) };
}

/** Equal for two descriptors of the same kind and version. */
export function kindId(kind: Pick<Kind, "apiVersion" | "kind">): string {
  return `${kind.apiVersion}/${kind.kind}`;
}

/** Names an object across kinds. It is one object, whatever API version names it. */
export function placeOf(kind: Kind, key: string): string {
  return `${qualifiedPlural(kind)}/${key}`;
}

/** Names an object across clusters. A place in the operator's own cluster stays as it is. */
export function placeVia(cluster: string | undefined, place: string): string {
  return cluster === undefined ? place : `${cluster}|${place}`;
}

/** The parts of what `placeVia` gives. */
export function parsePlaceVia(text: string): { cluster: string | undefined; place: string } {
  const [, cluster, place = text] = /^((?:secret|serviceaccount)\/[^|]+)\|(.*)$/s.exec(text) ?? [];
  return { cluster, place };
}

/** The parts of a place. */
export function parsePlace(place: string): { resource: string; key: string } & ReturnType<typeof parseKey> {
  const slash = place.indexOf("/");
  const key = place.slice(slash + 1);
  return { resource: place.slice(0, slash), key, ...parseKey(key) };
}

/**
 * Whether resourceVersion `left` is later than `right`. Within a kind they order as integers, which may
 * be too large for a number.
 */
export function isLater(left: string, right: string): boolean {
  return left.length === right.length ? left > right : left.length > right.length;
}

/** Names an object within one operator. */
export function idOf({ kind, namespace, name, cluster }: Omit<ObjectRef, "apiVersion">): string {
  return placeVia(isRemote(cluster) ? cluster : undefined, `${kind} ${namespace ?? ""}/${name}`);
}

/** Names an object. */
export function refOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): ObjectRef {
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

/** Stands for every namespace, and for the place of cluster-scoped objects. */
export const EVERYWHERE = "";
