// What a kind is, and what all objects have in common.

/** Whether a kind's objects live in namespaces. */
export type Scope = "Namespaced" | "Cluster";

/** Where a kind is served, and the types of its objects. */
export interface Kind<TObject extends KubeObject = KubeObject, TBody extends KubeBody = KubeBody> {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly apiVersion: TObject["apiVersion"];
  readonly kind: TObject["kind"];
  readonly plural: string;
  readonly scope: Scope;
  /** Carries the types. It has no value at run time. */
  readonly "~types"?: { readonly object: TObject; readonly body: TBody };
}

/** What a manifest says of its kind. */
export type KindName = Pick<Kind, "apiVersion" | "kind">;

/** The type of a kind's stored objects: `ObjectOf<typeof Deployment>`. */
export type ObjectOf<K extends Kind> = NonNullable<K["~types"]>["object"];

/** The type of what can be sent for a kind, where defaults and the server's own fields may be left out. */
export type BodyOf<K extends Kind> = NonNullable<K["~types"]>["body"];

/** A kind as kubectl and RBAC name it: `deployments.apps`, `secrets`. */
export function qualifiedPlural(kind: Kind): string {
  return kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
}

/** The API group in an `apiVersion`. The core group's is empty. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
}

/** A reference from a child to its owner. The garbage collector deletes a child whose owners are gone. */
export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** The fields that one writer has set, as the server tracks them. */
export interface ManagedFieldsEntry {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: string;
  subresource?: string;
  fieldsType?: string;
  fieldsV1?: object;
}

/** The metadata of an object that the server has stored. */
export interface ObjectMeta {
  name: string;
  /** Absent on a cluster-scoped object. */
  namespace?: string;
  generateName?: string;
  /** Tells this object from an earlier or later one of the same name. */
  uid: string;
  /** Changes with every write. */
  resourceVersion: string;
  /** Rises when the spec changes. Some built-in kinds, such as ConfigMap, have none. */
  generation?: number;
  creationTimestamp?: string;
  /** Set once the object is being deleted. */
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

/** An object as the server returns it: plain JSON. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** An object as it is sent. `apiVersion` and `kind` are filled in from the kind. */
export interface KubeBody {
  apiVersion?: string;
  kind?: string;
  metadata?: Partial<ObjectMeta>;
}

/** One entry of `status.conditions`. */
export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  /** One CamelCase word, for programs. */
  reason: string;
  /** A sentence, for people. */
  message: string;
  /** When `status` last changed. */
  lastTransitionTime: string;
  /** The `metadata.generation` that this condition speaks of. */
  observedGeneration?: number;
}
