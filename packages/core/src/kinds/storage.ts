// The storage.k8s.io API group.
import type * as models from "@kubernetes/client-node";
import { type BuiltIn, kindsIn } from "./wire.ts";

const storage = kindsIn("storage.k8s.io/v1");

/** What a storage driver supports. */
export const CSIDriver = storage<CSIDriver>("CSIDriver", "Cluster");
/** A stored CSIDriver. */
export type CSIDriver = BuiltIn<"storage.k8s.io/v1", "CSIDriver", models.V1CSIDriver>;

/** The storage drivers on one Node. */
export const CSINode = storage<CSINode>("CSINode", "Cluster");
/** A stored CSINode. */
export type CSINode = BuiltIn<"storage.k8s.io/v1", "CSINode", models.V1CSINode>;

/** The room left for a storage class in one part of the cluster. */
export const CSIStorageCapacity = storage<CSIStorageCapacity>("CSIStorageCapacity", "Namespaced");
/** A stored CSIStorageCapacity. */
export type CSIStorageCapacity = BuiltIn<
  "storage.k8s.io/v1",
  "CSIStorageCapacity",
  models.V1CSIStorageCapacity
>;

/** A way to provision volumes. */
export const StorageClass = storage<StorageClass>("StorageClass", "Cluster");
/** A stored StorageClass. */
export type StorageClass = BuiltIn<"storage.k8s.io/v1", "StorageClass", models.V1StorageClass>;

/** A volume that is to be attached to a Node. */
export const VolumeAttachment = storage<VolumeAttachment>("VolumeAttachment", "Cluster");
/** A stored VolumeAttachment. */
export type VolumeAttachment = BuiltIn<"storage.k8s.io/v1", "VolumeAttachment", models.V1VolumeAttachment>;

/** Volume settings that can change after provisioning. */
export const VolumeAttributesClass = storage<VolumeAttributesClass>("VolumeAttributesClass", "Cluster");
/** A stored VolumeAttributesClass. */
export type VolumeAttributesClass = BuiltIn<
  "storage.k8s.io/v1",
  "VolumeAttributesClass",
  models.V1VolumeAttributesClass
>;
