// The names that Trimtab leaves in a cluster. They are stored data: none may ever change.

/** On a child: the operator's name. Watches of owned kinds select by it. */
export const OPERATOR_LABEL = "trimtab.dev/operator";
/** On a child: the controller's name. */
export const CONTROLLER_LABEL = "trimtab.dev/controller";
/** On a child: the owner's uid. A name would be too long for a label, and would fit a namesake too. */
export const OWNER_UID_LABEL = "trimtab.dev/owner-uid";
/** On a child: the owner's `namespace/name`, or its name alone when it is cluster-scoped. */
export const OWNER_ANNOTATION = "trimtab.dev/owner";
/** On a child: a hash of the body that was last applied. */
export const APPLIED_ANNOTATION = "trimtab.dev/applied";
/** On a child that outlives its owner and is never pruned: `"true"`. */
export const KEEP_ANNOTATION = "trimtab.dev/keep";
/** On a child: the namespace that it was made in. */
export const NAMESPACE_ANNOTATION = "trimtab.dev/namespace";
/** On a child that has no ownerReference: its owner's `APIVERSION/KIND`. */
export const OWNER_KIND_ANNOTATION = "trimtab.dev/owner-kind";
/** On a child that was applied through `ctx.cluster`: that cluster's name, as `clusterNameOf` gives it. */
export const VIA_ANNOTATION = "trimtab.dev/via";
/** On a child: the managers in `takeOver` whose fields have been shed. Later writes under those names are others'. */
export const TAKEN_OVER_ANNOTATION = "trimtab.dev/taken-over";
/** On a Job that is made once: the `ttlSecondsAfterFinished` that it gets when its end has been noted. */
export const TTL_ANNOTATION = "trimtab.dev/ttl";
/** On a child that `ctx.create` made: the number of its creation. Such a child is never pruned. */
export const CREATED_ANNOTATION = "trimtab.dev/created";
/** On a child that a webhook rewrites: a fingerprint of what the last apply left. */
export const REWRITTEN_ANNOTATION = "trimtab.dev/rewritten";

/** On an object that no controller may touch: `"true"`, or the reason. */
export const PAUSED_ANNOTATION = "trimtab.dev/paused";

/** On an owner: the clusters and kinds that are gone for good, joined by commas. Users set it. */
export const ABANDON_ANNOTATION = "trimtab.dev/abandon";

/** On the pod template of a workload that rolls: a digest of the configuration that it uses. */
export const CONFIG_ANNOTATION = "trimtab.dev/config";

/** Who a controller is in the cluster. */
export interface Identity {
  readonly operator: string;
  readonly controller: string;
  readonly fieldManager: string;
  readonly finalizer: string;
  /** Absent unless this process works on only some of the operator's objects. */
  readonly partition?: Partition | undefined;
}

/** A part of an operator's objects, with their children. */
export interface Partition {
  /** The label selector that matches them. */
  readonly selector: string;
  /** The labels that put a child into it. One that is `undefined` must be absent. */
  readonly labels: Readonly<Record<string, string | undefined>>;
}

/** The identity that follows from the two names. */
export function identityOf(operator: string, controller: string, finalizer?: string): Identity {
  return {
    operator,
    controller,
    fieldManager: `${operator}/${controller}`,
    finalizer: finalizer ?? `${operator}.trimtab.dev/${controller}`,
  };
}

/** Refuses a name that could not be a label's value or a part of a finalizer. */
export function checkName(name: unknown, what: string): void {
  if (typeof name === "string" && /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name)) return;
  throw new TypeError(
    `${what} ${JSON.stringify(name)} cannot be used. It goes into labels, so it must be 1 to 63 lower-case ` +
      `letters, digits and dashes, with no dash at either end, such as "my-app".`,
  );
}

/** The start of the names of the annotations that a controller keeps on its objects for itself. */
export function privatePrefixOf({ operator, controller }: Identity): string {
  return `${controller}.${operator}.trimtab.dev/`;
}

/** Whether an annotation's name has such a start. */
export function isPrivateName(name: string): boolean {
  return name.includes(".trimtab.dev/");
}

/** The start of the finalizers by which a controller's objects hold what they read. The holder's uid follows. */
export function holdPrefixOf(identity: Identity): string {
  return `${privatePrefixOf(identity)}held-by-`;
}

/** The annotation in which an object keeps the number of its next `ctx.create`. */
export function createdAnnotationOf(identity: Identity): string {
  return `${privatePrefixOf(identity)}next-creation`;
}

/** The annotation of an object that has a place in a rollout. */
export function placeAnnotationOf(identity: Identity): string {
  return `${privatePrefixOf(identity)}rollout-place`;
}

/** The annotation that says with which spec an object was last ready, where its status cannot. */
export function specAnnotationOf(identity: Identity): string {
  return `${privatePrefixOf(identity)}rollout-spec`;
}

/** The type of the condition that says whether an object waits for a place. A kind may have several controllers. */
export function rolloutConditionOf(identity: Identity, condition: string): string {
  return `${condition === "Ready" ? "" : privatePrefixOf(identity)}RolloutPending`;
}

/** The annotation in which an object lists what it holds. */
export function claimsAnnotationOf(identity: Identity): string {
  return `${privatePrefixOf(identity)}holds`;
}
