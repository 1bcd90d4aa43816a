// The core API group.
import type * as models from "@kubernetes/client-node";
import { type BuiltIn, kindsIn } from "./wire.ts";

const core = kindsIn("v1");

/** Assigns a Pod to a Node. It can only be created. */
export const Binding = core<Binding>("Binding", "Namespaced");
/** A stored Binding. */
export type Binding = BuiltIn<"v1", "Binding", models.V1Binding>;

/** The health of a control plane component. Deprecated, and read-only. */
export const ComponentStatus = core<ComponentStatus>("ComponentStatus", "Cluster");
/** A stored ComponentStatus. */
export type ComponentStatus = BuiltIn<"v1", "ComponentStatus", models.V1ComponentStatus>;

/** Configuration that Pods read as files or environment variables. */
export const ConfigMap = core<ConfigMap>("ConfigMap", "Namespaced");
/** A stored ConfigMap. */
export type ConfigMap = BuiltIn<"v1", "ConfigMap", models.V1ConfigMap>;

/** An Event in its older, core form. `Event` shows the same objects. */
export const CoreEvent = core<CoreEvent>("Event", "Namespaced");
/** A stored CoreEvent. */
export type CoreEvent = BuiltIn<"v1", "Event", models.CoreV1Event>;

/** The addresses behind a Service. Deprecated for `EndpointSlice`. */
export const Endpoints = core<Endpoints>("Endpoints", "Namespaced", "endpoints");
/** A stored Endpoints. */
export type Endpoints = BuiltIn<"v1", "Endpoints", models.V1Endpoints>;

/** Default and permitted resource amounts for each object in a namespace. */
export const LimitRange = core<LimitRange>("LimitRange", "Namespaced");
/** A stored LimitRange. */
export type LimitRange = BuiltIn<"v1", "LimitRange", models.V1LimitRange>;

/** A scope for names, access rules and quotas. */
export const Namespace = core<Namespace>("Namespace", "Cluster");
/** A stored Namespace. */
export type Namespace = BuiltIn<"v1", "Namespace", models.V1Namespace>;

/** A machine that runs Pods. */
export const Node = core<Node>("Node", "Cluster");
/** A stored Node. */
export type Node = BuiltIn<"v1", "Node", models.V1Node>;

/** A piece of storage that a claim can bind. */
export const PersistentVolume = core<PersistentVolume>("PersistentVolume", "Cluster");
/** A stored PersistentVolume. */
export type PersistentVolume = BuiltIn<"v1", "PersistentVolume", models.V1PersistentVolume>;

/** A request for storage that outlives a Pod. */
export const PersistentVolumeClaim = core<PersistentVolumeClaim>("PersistentVolumeClaim", "Namespaced");
/** A stored PersistentVolumeClaim. */
export type PersistentVolumeClaim = BuiltIn<"v1", "PersistentVolumeClaim", models.V1PersistentVolumeClaim>;

/** Containers that run together on one Node. */
export const Pod = core<Pod>("Pod", "Namespaced");
/** A stored Pod. */
export type Pod = BuiltIn<"v1", "Pod", models.V1Pod>;

/** A stored description of a Pod. */
export const PodTemplate = core<PodTemplate>("PodTemplate", "Namespaced");
/** A stored PodTemplate. */
export type PodTemplate = BuiltIn<"v1", "PodTemplate", models.V1PodTemplate>;

/** The forerunner of `ReplicaSet`. */
export const ReplicationController = core<ReplicationController>("ReplicationController", "Namespaced");
/** A stored ReplicationController. */
export type ReplicationController = BuiltIn<"v1", "ReplicationController", models.V1ReplicationController>;

/** Limits on the total that a namespace may use. */
export const ResourceQuota = core<ResourceQuota>("ResourceQuota", "Namespaced");
/** A stored ResourceQuota. */
export type ResourceQuota = BuiltIn<"v1", "ResourceQuota", models.V1ResourceQuota>;

/** Confidential values. Those in `data` are in base64. */
export const Secret = core<Secret>("Secret", "Namespaced");
/** A stored Secret. */
export type Secret = BuiltIn<"v1", "Secret", models.V1Secret>;

/** A stable name and address for a set of Pods. */
export const Service = core<Service>("Service", "Namespaced");
/** A stored Service. */
export type Service = BuiltIn<"v1", "Service", models.V1Service>;

/** The identity that a Pod runs as. */
export const ServiceAccount = core<ServiceAccount>("ServiceAccount", "Namespaced");
/** A stored ServiceAccount. */
export type ServiceAccount = BuiltIn<"v1", "ServiceAccount", models.V1ServiceAccount>;
