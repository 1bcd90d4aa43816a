// The kinds that run, scale and schedule Pods.
import type * as models from "@kubernetes/client-node";
import { type BuiltIn, kindsIn } from "./wire.ts";

const apps = kindsIn("apps/v1");
const batch = kindsIn("batch/v1");
const resource = kindsIn("resource.k8s.io/v1");

/** One past state of a StatefulSet or a DaemonSet. */
export const ControllerRevision = apps<ControllerRevision>("ControllerRevision", "Namespaced");
/** A stored ControllerRevision. */
export type ControllerRevision = BuiltIn<"apps/v1", "ControllerRevision", models.V1ControllerRevision>;

/** Runs a Pod on each matching Node. */
export const DaemonSet = apps<DaemonSet>("DaemonSet", "Namespaced");
/** A stored DaemonSet. */
export type DaemonSet = BuiltIn<"apps/v1", "DaemonSet", models.V1DaemonSet>;

/** Runs interchangeable Pods, and rolls them when their template changes. */
export const Deployment = apps<Deployment>("Deployment", "Namespaced");
/** A stored Deployment. */
export type Deployment = BuiltIn<"apps/v1", "Deployment", models.V1Deployment>;

/** Keeps a number of identical Pods running. */
export const ReplicaSet = apps<ReplicaSet>("ReplicaSet", "Namespaced");
/** A stored ReplicaSet. */
export type ReplicaSet = BuiltIn<"apps/v1", "ReplicaSet", models.V1ReplicaSet>;

/** Runs Pods that keep their names and volumes. */
export const StatefulSet = apps<StatefulSet>("StatefulSet", "Namespaced");
/** A stored StatefulSet. */
export type StatefulSet = BuiltIn<"apps/v1", "StatefulSet", models.V1StatefulSet>;

/** Starts Jobs on a schedule. */
export const CronJob = batch<CronJob>("CronJob", "Namespaced");
/** A stored CronJob. */
export type CronJob = BuiltIn<"batch/v1", "CronJob", models.V1CronJob>;

/** Runs Pods until enough of them succeed. */
export const Job = batch<Job>("Job", "Namespaced");
/** A stored Job. */
export type Job = BuiltIn<"batch/v1", "Job", models.V1Job>;

/** Sets a workload's replicas from its metrics. */
export const HorizontalPodAutoscaler = kindsIn("autoscaling/v2")<HorizontalPodAutoscaler>(
  "HorizontalPodAutoscaler",
  "Namespaced",
);
/** A stored HorizontalPodAutoscaler. */
export type HorizontalPodAutoscaler = BuiltIn<
  "autoscaling/v2",
  "HorizontalPodAutoscaler",
  models.V2HorizontalPodAutoscaler
>;

/** Limits how many Pods may be evicted at once. */
export const PodDisruptionBudget = kindsIn("policy/v1")<PodDisruptionBudget>(
  "PodDisruptionBudget",
  "Namespaced",
);
/** A stored PodDisruptionBudget. */
export type PodDisruptionBudget = BuiltIn<"policy/v1", "PodDisruptionBudget", models.V1PodDisruptionBudget>;

/** A named scheduling priority. */
export const PriorityClass = kindsIn("scheduling.k8s.io/v1")<PriorityClass>("PriorityClass", "Cluster");
/** A stored PriorityClass. */
export type PriorityClass = BuiltIn<"scheduling.k8s.io/v1", "PriorityClass", models.V1PriorityClass>;

/** A container runtime that a Pod can choose. */
export const RuntimeClass = kindsIn("node.k8s.io/v1")<RuntimeClass>("RuntimeClass", "Cluster");
/** A stored RuntimeClass. */
export type RuntimeClass = BuiltIn<"node.k8s.io/v1", "RuntimeClass", models.V1RuntimeClass>;

/** A category of devices that can be claimed. */
export const DeviceClass = resource<DeviceClass>("DeviceClass", "Cluster");
/** A stored DeviceClass. */
export type DeviceClass = BuiltIn<"resource.k8s.io/v1", "DeviceClass", models.V1DeviceClass>;

/** A request for devices. */
export const ResourceClaim = resource<ResourceClaim>("ResourceClaim", "Namespaced");
/** A stored ResourceClaim. */
export type ResourceClaim = BuiltIn<"resource.k8s.io/v1", "ResourceClaim", models.ResourceV1ResourceClaim>;

/** Gives each Pod a ResourceClaim of its own. */
export const ResourceClaimTemplate = resource<ResourceClaimTemplate>("ResourceClaimTemplate", "Namespaced");
/** A stored ResourceClaimTemplate. */
export type ResourceClaimTemplate = BuiltIn<
  "resource.k8s.io/v1",
  "ResourceClaimTemplate",
  models.V1ResourceClaimTemplate
>;

/** Devices that a driver offers. */
export const ResourceSlice = resource<ResourceSlice>("ResourceSlice", "Cluster");
/** A stored ResourceSlice. */
export type ResourceSlice = BuiltIn<"resource.k8s.io/v1", "ResourceSlice", models.V1ResourceSlice>;
