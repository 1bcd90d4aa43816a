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
