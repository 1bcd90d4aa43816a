// The parts of objects that operators often build in functions of their own.
import type * as models from "@kubernetes/client-node";
import type * as enums from "./enums.ts";
import type { Wire } from "./wire.ts";

/** Which Nodes and neighbours a Pod prefers or requires. */
export type Affinity = Wire<models.V1Affinity, enums.Affinity>;

/** One container of a Pod. */
export type Container = Wire<models.V1Container, enums.Container>;

/** A port that a container listens on. */
export type ContainerPort = Wire<models.V1ContainerPort, enums.ContainerPort>;

/** The state of one container. */
export type ContainerStatus = Wire<models.V1ContainerStatus, enums.ContainerStatus>;

/** A CronJob's `spec`. */
export type CronJobSpec = Wire<models.V1CronJobSpec, enums.CronJobSpec>;

/** A DaemonSet's `spec`. */
export type DaemonSetSpec = Wire<models.V1DaemonSetSpec, enums.DaemonSetSpec>;

/** A Deployment's `spec`. */
export type DeploymentSpec = Wire<models.V1DeploymentSpec, enums.DeploymentSpec>;

/** A ConfigMap or Secret whose entries all become environment variables. */
export type EnvFromSource = Wire<models.V1EnvFromSource>;

/** One environment variable. */
export type EnvVar = Wire<models.V1EnvVar>;

/** The routes of one host in an Ingress. */
export type IngressRule = Wire<models.V1IngressRule, enums.IngressRule>;

/** A Job's `spec`. */
export type JobSpec = Wire<models.V1JobSpec, enums.JobSpec>;

/** Chooses objects by their labels. */
export type LabelSelector = Wire<models.V1LabelSelector, enums.LabelSelector>;

/** Names an object in the same namespace. */
export type LocalObjectReference = Wire<models.V1LocalObjectReference>;

/** Traffic allowed out of a Pod. */
export type NetworkPolicyEgressRule = Wire<models.V1NetworkPolicyEgressRule, enums.NetworkPolicyEgressRule>;

/** Traffic allowed into a Pod. */
export type NetworkPolicyIngressRule = Wire<
  models.V1NetworkPolicyIngressRule,
  enums.NetworkPolicyIngressRule
>;

/** Names an object of any kind. */
export type ObjectReference = Wire<models.V1ObjectReference>;

/** A PersistentVolumeClaim's `spec`. */
export type PersistentVolumeClaimSpec = Wire<
  models.V1PersistentVolumeClaimSpec,
  enums.PersistentVolumeClaimSpec
>;

/** Security settings for all of a Pod's containers. */
export type PodSecurityContext = Wire<models.V1PodSecurityContext, enums.PodSecurityContext>;

/** A Pod's `spec`. */
export type PodSpec = Wire<models.V1PodSpec, enums.PodSpec>;

/** The Pod that a workload makes copies of. */
export type PodTemplateSpec = Wire<models.V1PodTemplateSpec, enums.PodTemplateSpec>;

/** One permission in a Role or a ClusterRole. */
export type PolicyRule = Wire<models.V1PolicyRule>;

/** A health check of a container. */
export type Probe = Wire<models.V1Probe, enums.Probe>;

/** A container's requests and limits. */
export type ResourceRequirements = Wire<models.V1ResourceRequirements>;

/** Security settings for one container. */
export type SecurityContext = Wire<models.V1SecurityContext, enums.SecurityContext>;

/** One port of a Service. */
export type ServicePort = Wire<models.V1ServicePort, enums.ServicePort>;

/** A Service's `spec`. */
export type ServiceSpec = Wire<models.V1ServiceSpec, enums.ServiceSpec>;

/** A StatefulSet's `spec`. */
export type StatefulSetSpec = Wire<models.V1StatefulSetSpec, enums.StatefulSetSpec>;

/** Someone to whom a binding grants a role. */
export type Subject = Wire<models.RbacV1Subject>;

/** Lets a Pod run on a tainted Node. */
export type Toleration = Wire<models.V1Toleration, enums.Toleration>;

/** How evenly Pods spread over zones or Nodes. */
export type TopologySpreadConstraint = Wire<
  models.V1TopologySpreadConstraint,
  enums.TopologySpreadConstraint
>;

/** A volume of a Pod. */
export type Volume = Wire<models.V1Volume, enums.Volume>;

/** Where a container sees a volume. */
export type VolumeMount = Wire<models.V1VolumeMount, enums.VolumeMount>;
