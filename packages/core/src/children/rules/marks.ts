// How a child is marked as an object's, and how such marks are read. Whose it then is, ownership.ts says.
import { isRemote } from "@trimtab/protocol/record";
import { nodeOf } from "../../cache/field-sets.ts";
import { keyFor, keyOf, kindId, parseKey } from "../../cache/key.ts";
import {
  APPLIED_ANNOTATION,
  CONTROLLER_LABEL,
  CREATED_ANNOTATION,
  type Identity,
  KEEP_ANNOTATION,
  NAMESPACE_ANNOTATION,
  OPERATOR_LABEL,
  OWNER_ANNOTATION,
  OWNER_KIND_ANNOTATION,
  OWNER_UID_LABEL,
  REWRITTEN_ANNOTATION,
  TAKEN_OVER_ANNOTATION,
  VIA_ANNOTATION,
} from "../../definition/identity.ts";
import { extended, type JsonObject } from "../../json/value.ts";
import { COPIES_ANNOTATION } from "../../record/copies.ts";
import {
  groupOf,
  type Kind,
  type KubeBody,
  type KubeObject,
  type ObjectMeta,
  type OwnerReference,
} from "../../resource/kind.ts";

/** The uid of the owner that a child was marked for. */
export const byOwner = (object: KubeObject): string | undefined => object.metadata.labels?.[OWNER_UID_LABEL];

/** Files an object under the uid or the key of the only owner whose child it can be. */
export const byPossibleOwner = (object: KubeObject): string | undefined =>
  controllerOf(object)?.uid ?? presentOwnerKeyOf(object) ?? byOwner(object);

// A symbol, so that no field of an object can pass for it.
const VIA = Symbol("via");

/** An owner as the rules are to see it for its children in one of its other clusters. */
export function seenVia(owner: KubeObject, cluster: string | undefined): KubeObject {
  return Object.assign({ [VIA]: cluster }, owner);
}

/** The name that `seenVia` has given an owner. */
export function viaOf(owner: KubeObject & { [VIA]?: string }): string | undefined {
  return owner[VIA];
}

/** The garbage collector deletes a child whose owner it cannot find beside it, or at the cluster's scope. */
export function canReference(owner: KubeObject, childNamespace: string | undefined): boolean {
  if (isRemote(viaOf(owner))) return false;
  return !owner.metadata.namespace || owner.metadata.namespace === childNamespace;
}

/** A body that was copied from a live object brings these along, and the server would refuse or misread them. */
export const SERVER_FIELDS = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
] as const satisfies (keyof ObjectMeta)[];

/** The annotations that `withOrigin` adds. */
export const ORIGIN_ANNOTATIONS: readonly unknown[] = [NAMESPACE_ANNOTATION, OWNER_KIND_ANNOTATION];

/** The annotations that tell of a child's last apply. */
export const APPLY_ANNOTATIONS = [
  APPLIED_ANNOTATION,
  REWRITTEN_ANNOTATION,
  TAKEN_OVER_ANNOTATION,
  COPIES_ANNOTATION,
  CREATED_ANNOTATION,
];

// An owner that is itself a child has these too, and handlers pass their owner's annotations on.
const OWN_ANNOTATIONS = [KEEP_ANNOTATION, VIA_ANNOTATION, ...ORIGIN_ANNOTATIONS, ...APPLY_ANNOTATIONS];

/** Adds the owner's marks to a body, in place. */
export function markAsChild(body: KubeBody, owner: KubeObject, identity: Identity, keep: boolean): void {
  const metadata = (body.metadata ??= {});
  for (const field of SERVER_FIELDS) delete metadata[field];
  const labels: Record<string, string> = (metadata.labels = extended(metadata.labels, {
    [OPERATOR_LABEL]: identity.operator,
    [CONTROLLER_LABEL]: identity.controller,
    [OWNER_UID_LABEL]: owner.metadata.uid,
  }));
  for (const [name, value] of Object.entries(identity.partition?.labels ?? {})) {
    if (value === undefined) delete labels[name];
    else labels[name] = value;
  }
  const via = viaOf(owner);
  const annotations = Object.entries(metadata.annotations ?? {});
  const given = Object.fromEntries(annotations.filter(([name]) => !OWN_ANNOTATIONS.includes(name)));
  metadata.annotations = extended(given, {
    [OWNER_ANNOTATION]: keyOf(owner),
    ...(keep && { [KEEP_ANNOTATION]: "true" }),
    ...(via && { [VIA_ANNOTATION]: via }),
  });

  const others = metadata.ownerReferences?.filter(({ uid }) => uid !== owner.metadata.uid) ?? [];
  const references =
    !keep && canReference(owner, metadata.namespace) ? [...others, referenceTo(owner)] : others;
  if (references.length > 0) metadata.ownerReferences = references;
  else delete metadata.ownerReferences;
}

// To block an owner's deletion takes a right to the owner, which a tenant need not have.
function referenceTo(owner: KubeObject): OwnerReference {
  const { apiVersion, kind, metadata } = owner;
  const { name, uid } = metadata;
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: viaOf(owner) === undefined };
}

/**
 * A marked body with the namespace that it was made in, by which a copy in another is known, and with its owner's
 * kind if no ownerReference tells that. These go along with a write, and are never the reason for one.
 */
export function withOrigin<T extends KubeBody>(body: T, owner: KubeObject): T {
  const { namespace } = body.metadata ?? {};
  const isReferenced = !isKept(body) && canReference(owner, namespace);
  const origin: Record<string, string> = {};
  if (!isReferenced) origin[OWNER_KIND_ANNOTATION] = kindId(owner);
  if (namespace) origin[NAMESPACE_ANNOTATION] = namespace;
  return withAnnotations(body, origin);
}

/** A copy of a body with more annotations. */
export function withAnnotations<T extends KubeBody>(body: T, more: Record<string, string>): T {
  if (Object.keys(more).length === 0) return body;
  return {
    ...body,
    metadata: extended(body.metadata, { annotations: extended(body.metadata?.annotations, more) }),
  };
}

/** Whether the objects of a kind are kept unless their owner says otherwise. */
export function storesData({ apiVersion, kind }: Pick<Kind, "apiVersion" | "kind">): boolean {
  return apiVersion === "v1" && (kind === "PersistentVolumeClaim" || kind === "Namespace");
}

/** Whether a child is kept when it is pruned or its owner goes. */
export function isKept(child: KubeBody): boolean {
  return child.metadata?.annotations?.[KEEP_ANNOTATION] === "true";
}

/** The ownerReference of the object that controls this one. */
export function controllerOf(object: KubeBody): OwnerReference | undefined {
  return object.metadata?.ownerReferences?.find(({ controller }) => controller);
}

/** Whether a reference is to an object of a kind, in any of its versions. */
export function isOfKind(
  reference: Pick<OwnerReference, "apiVersion" | "kind">,
  { apiVersion, kind }: Pick<Kind, "apiVersion" | "kind">,
): boolean {
  return reference.kind === kind && groupOf(reference.apiVersion) === groupOf(apiVersion);
}

/** The field manager of the controller whose labels an object has. */
export function markerOf({ metadata: { labels } }: KubeObject): string | undefined {
  const [operator, controller] = [labels?.[OPERATOR_LABEL], labels?.[CONTROLLER_LABEL]];
  return operator && controller ? `${operator}/${controller}` : undefined;
}

/** The key of the object that a child's marks name, if they are this controller's. */
export function ownerKeyOf(child: KubeObject | undefined, identity: Identity): string | undefined {
  if (!child || markerOf(child) !== identity.fieldManager) return undefined;
  const reference = controllerOf(child);
  const { annotations, namespace } = child.metadata;
  return annotations?.[OWNER_ANNOTATION] ?? (reference && keyFor(namespace, reference.name));
}

/** The key of the owner that the marks name. If the two may have been restored into another namespace, it is there. */
export function presentOwnerKeyOf(child: KubeObject): string | undefined {
  const { annotations, namespace } = child.metadata;
  const key = annotations?.[OWNER_ANNOTATION];
  if (key === undefined) return undefined;
  const owner = parseKey(key);
  const wasElsewhere = (annotations?.[NAMESPACE_ANNOTATION] ?? owner.namespace) !== owner.namespace;
  return owner.namespace && !wasElsewhere && isDisplaced(child) ? keyFor(namespace, owner.name) : key;
}

/** Whether a child is known to have been made in its owner's namespace. */
export function wasBesideOwner(child: KubeObject): boolean {
  const { namespace } = parseKey(child.metadata.annotations?.[OWNER_ANNOTATION] ?? "");
  return namespace !== undefined && originOf(child, namespace) === namespace;
}

/**
 * Whether a child is outside its owner's namespace, and nothing says where it was made. An orphaned child that was
 * then copied looks so, since orphaning takes the reference out of managedFields too.
 */
export function isUnplaced(child: KubeObject): boolean {
  const { annotations, namespace } = child.metadata;
  const home = parseKey(annotations?.[OWNER_ANNOTATION] ?? "").namespace;
  return Boolean(home && namespace && home !== namespace) && originOf(child, home) === undefined;
}

// The server stamps managedFields before admission and creationTimestamp after, both in whole seconds.
const LONGEST_CREATION = 1000;

/** Whether a marked object may be a copy of a child that was made in another namespace. */
export function isDisplaced(child: KubeObject): boolean {
  const { annotations, namespace, managedFields, creationTimestamp = "" } = child.metadata;
  const owner = parseKey(annotations?.[OWNER_ANNOTATION] ?? "");
  if (!namespace) return false;
  const origin = originOf(child, owner.namespace);
  if (origin !== undefined) return origin !== namespace;
  if (owner.namespace === namespace || !owner.name) return false;
  // It does not say where it was made. But what was made here was applied here, and not before it existed.
  const applied = managedFields?.find((it) => it.manager === markerOf(child) && it.operation === "Apply");
  if (!applied || hasLostReference(child)) return true;
  return Date.parse(creationTimestamp) - Date.parse(applied.time ?? "") > LONGEST_CREATION;
}

// The namespace that a child was made in, where that can be proved.
function originOf(child: KubeObject, ownerNamespace: string | undefined): string | undefined {
  const marked = child.metadata.annotations?.[NAMESPACE_ANNOTATION];
  return marked ?? (hasLostReference(child) ? ownerNamespace : undefined);
}

// A restore leaves out the ownerReferences, and puts back the managedFields that list them.
function hasLostReference(child: KubeObject): boolean {
  const path = ["f:metadata", "f:ownerReferences", `k:{"uid":"${byOwner(child)}"}`];
  const { managedFields = [] } = child.metadata;
  return !controllerOf(child) && managedFields.some((it) => nodeOf(it.fieldsV1 as JsonObject, path));
}

/** Whether a child goes with its owner, but is out of the garbage collector's reach, so that it needs a finalizer. */
export function isUnreferenced(child: KubeBody, owner: KubeObject): boolean {
  return !isKept(child) && !canReference(owner, child.metadata?.namespace);
}
