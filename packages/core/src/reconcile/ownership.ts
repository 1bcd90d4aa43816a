// How a child is marked as an object's, and how such marks are read.
import { keyFor, keyOf } from "../cache/key.ts";
import type { Indexer } from "../cache/view.ts";
import type { KubeBody, KubeObject, ObjectMeta, OwnerReference } from "../resource/object.ts";
import { applyEntry } from "./applied.ts";
import {
  APPLIED_ANNOTATION,
  CONTROLLER_LABEL,
  KEEP_ANNOTATION,
  OPERATOR_LABEL,
  OWNER_ANNOTATION,
  OWNER_UID_LABEL,
  type Identity,
} from "./identity.ts";
import { labelOfShard, SHARD_LABEL } from "./shard.ts";

/** Files children under their owner's uid. */
export const byOwner: Indexer = (object) => object.metadata.labels?.[OWNER_UID_LABEL];

/** The garbage collector deletes a child whose owner it cannot find beside it, or at the cluster's scope. */
export function canReference(owner: KubeObject, childNamespace: string | undefined): boolean {
  return !owner.metadata.namespace || owner.metadata.namespace === childNamespace;
}

// A body that was copied from a live object brings these along, and the server would refuse or misread them.
const SERVER_FIELDS = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
] as const satisfies (keyof ObjectMeta)[];

/** Adds the owner's marks to a body, in place. */
export function markAsChild(body: KubeBody, owner: KubeObject, identity: Identity, keep: boolean): void {
  const metadata = (body.metadata ??= {});
  for (const field of SERVER_FIELDS) delete metadata[field];
  metadata.labels = {
    ...metadata.labels,
    [OPERATOR_LABEL]: identity.operator,
    [CONTROLLER_LABEL]: identity.controller,
    [OWNER_UID_LABEL]: owner.metadata.uid,
  };
  if (identity.shard !== undefined) {
    const shard = labelOfShard(identity.shard);
    if (shard === undefined) delete metadata.labels[SHARD_LABEL];
    else metadata.labels[SHARD_LABEL] = shard;
  }
  // An owner that is itself a child has these too, and handlers pass their owner's annotations on.
  const {
    [APPLIED_ANNOTATION]: _hash,
    [KEEP_ANNOTATION]: _keep,
    ...annotations
  } = metadata.annotations ?? {};
  metadata.annotations = {
    ...annotations,
    [OWNER_ANNOTATION]: keyOf(owner),
    ...(keep && { [KEEP_ANNOTATION]: "true" }),
  };

  const others = metadata.ownerReferences?.filter(({ uid }) => uid !== owner.metadata.uid) ?? [];
  const references =
    !keep && canReference(owner, metadata.namespace) ? [...others, referenceTo(owner)] : others;
  if (references.length > 0) metadata.ownerReferences = references;
  else delete metadata.ownerReferences;
}

function referenceTo({ apiVersion, kind, metadata: { name, uid } }: KubeObject): OwnerReference {
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}

/** The key of the object that a child's marks name, if they are this controller's. */
export function ownerKeyOf(child: KubeObject | undefined, identity: Identity): string | undefined {
  const { labels, annotations, namespace } = child?.metadata ?? {};
  if (!child || labels?.[OPERATOR_LABEL] !== identity.operator) return undefined;
  if (labels[CONTROLLER_LABEL] !== identity.controller) return undefined;
  const reference = controllerOf(child);
  return annotations?.[OWNER_ANNOTATION] ?? (reference && keyFor(namespace, reference.name));
}

/**
 * Whether `live` is a child that may be listed and pruned. Labels alone do not prove it: Kubernetes copies
 * a Service's to its EndpointSlices, and people copy objects. Our own apply does.
 */
export function isChildOf(live: KubeObject, owner: KubeObject, identity: Identity): boolean {
  return isMarkedFor(live, owner, identity) && applyEntry(live, identity.fieldManager) !== undefined;
}

/** Whether a child is kept when it is pruned or its owner goes. */
export function isKept(child: KubeObject): boolean {
  return child.metadata.annotations?.[KEEP_ANNOTATION] === "true";
}

/** Whose an object is, when a child of its name is applied. `holder` is for people. */
export type Claim =
  | { readonly type: "ours" | "nobody" }
  | { readonly type: "predecessor"; readonly leaving: boolean }
  | { readonly type: "other"; readonly holder: string };

/** Who has a claim on `live`. A predecessor is an owner that is gone, of this name or another. */
export function claimOn(
  live: KubeObject,
  owner: KubeObject,
  identity: Identity,
  isGone: (key: string) => boolean,
): Claim {
  const reference = controllerOf(live);
  const markedOwner = ownerKeyOf(live, identity);
  const { labels = {}, annotations = {} } = live.metadata;
  if (
    markedOwner !== undefined &&
    (markedOwner === keyOf(owner) || isGone(markedOwner)) &&
    byOwner(live) !== owner.metadata.uid &&
    reference?.uid !== owner.metadata.uid
  ) {
    const leaving = reference !== undefined || live.metadata.deletionTimestamp !== undefined;
    if (!reference || reference.uid === byOwner(live)) return { type: "predecessor", leaving };
  }
  if (reference && reference.uid !== owner.metadata.uid) {
    return { type: "other", holder: `${reference.kind} ${reference.name}` };
  }
  if (isMarkedFor(live, owner, identity)) return { type: "ours" };
  // Someone removed some of the labels.
  const applied = applyEntry(live, identity.fieldManager) !== undefined;
  if (applied && (reference || annotations[OWNER_ANNOTATION] === keyOf(owner))) return { type: "ours" };
  if (labels[OPERATOR_LABEL] && labels[CONTROLLER_LABEL]) {
    const controller = `the ${labels[CONTROLLER_LABEL]} controller of the ${labels[OPERATOR_LABEL]} operator`;
    return { type: "other", holder: `${annotations[OWNER_ANNOTATION] ?? "an object"} of ${controller}` };
  }
  // The operator that this one replaces made it for the same owner.
  return { type: reference ? "ours" : "nobody" };
}

function isMarkedFor(live: KubeObject, owner: KubeObject, identity: Identity): boolean {
  const { labels } = live.metadata;
  return (
    labels?.[OWNER_UID_LABEL] === owner.metadata.uid &&
    labels[OPERATOR_LABEL] === identity.operator &&
    labels[CONTROLLER_LABEL] === identity.controller
  );
}

function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}
