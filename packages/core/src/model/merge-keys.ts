// Written by scripts/merge-keys.js from the API server's OpenAPI. Do not edit.
import type { Shape } from "./merge.ts";

type Fields = Readonly<Record<string, Shape>>;

/** The metadata of every kind. */
export const ObjectMeta: Fields = { finalizers: { keys: [] }, ownerReferences: { keys: ["uid"] } };
const MutatingWebhook: Fields = { matchConditions: { keys: ["name"] } };
const ValidatingAdmissionPolicySpec: Fields = {
  matchConditions: { keys: ["name"] },
  variables: { keys: ["name"] },
};
const ValidatingWebhook: Fields = { matchConditions: { keys: ["name"] } };
const Container: Fields = {
  env: { keys: ["name"] },
  ports: { keys: ["containerPort"] },
  volumeDevices: { keys: ["devicePath"] },
  volumeMounts: { keys: ["mountPath"] },
};
const EphemeralContainer: Fields = {
  env: { keys: ["name"] },
  ports: { keys: ["containerPort"] },
  volumeDevices: { keys: ["devicePath"] },
  volumeMounts: { keys: ["mountPath"] },
};
const PersistentVolumeClaimTemplate: Fields = { metadata: { fields: ObjectMeta } };
const EphemeralVolumeSource: Fields = { volumeClaimTemplate: { fields: PersistentVolumeClaimTemplate } };
const Volume: Fields = { ephemeral: { fields: EphemeralVolumeSource } };
const PodSpec: Fields = {
  containers: { keys: ["name"], fields: Container },
  ephemeralContainers: { keys: ["name"], fields: EphemeralContainer },
  hostAliases: { keys: ["ip"] },
  imagePullSecrets: { keys: ["name"] },
  initContainers: { keys: ["name"], fields: Container },
  resourceClaims: { keys: ["name"] },
  schedulingGates: { keys: ["name"] },
  topologySpreadConstraints: { keys: ["topologyKey"] },
  volumes: { keys: ["name"], fields: Volume },
};
const PodTemplateSpec: Fields = { metadata: { fields: ObjectMeta }, spec: { fields: PodSpec } };
const DaemonSetSpec: Fields = { template: { fields: PodTemplateSpec } };
const DeploymentSpec: Fields = { template: { fields: PodTemplateSpec } };
const ReplicaSetSpec: Fields = { template: { fields: PodTemplateSpec } };
const StatefulSetSpec: Fields = { template: { fields: PodTemplateSpec } };
const JobSpec: Fields = { template: { fields: PodTemplateSpec } };
const JobTemplateSpec: Fields = { metadata: { fields: ObjectMeta }, spec: { fields: JobSpec } };
const CronJobSpec: Fields = { jobTemplate: { fields: JobTemplateSpec } };
const NodeSpec: Fields = { podCIDRs: { keys: [] } };
const ReplicationControllerSpec: Fields = { template: { fields: PodTemplateSpec } };
const ServiceSpec: Fields = { ports: { keys: ["port"] } };
const PodDisruptionBudgetSpec: Fields = { selector: { replace: true } };
const ResourceClaimTemplateSpec: Fields = { metadata: { fields: ObjectMeta } };
const CSINodeSpec: Fields = { drivers: { keys: ["name"] } };

/** By apiVersion and kind, the fields beside `metadata` that lead to a list or a map with a patch strategy. */
export const BUILT_IN_FIELDS: Readonly<Record<string, Fields>> = {
  "admissionregistration.k8s.io/v1/MutatingWebhookConfiguration": {
    webhooks: { keys: ["name"], fields: MutatingWebhook },
  },
  "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy": {
    spec: { fields: ValidatingAdmissionPolicySpec },
  },
  "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration": {
    webhooks: { keys: ["name"], fields: ValidatingWebhook },
  },
  "apps/v1/DaemonSet": { spec: { fields: DaemonSetSpec } },
  "apps/v1/Deployment": { spec: { fields: DeploymentSpec } },
  "apps/v1/ReplicaSet": { spec: { fields: ReplicaSetSpec } },
  "apps/v1/StatefulSet": { spec: { fields: StatefulSetSpec } },
  "batch/v1/CronJob": { spec: { fields: CronJobSpec } },
  "batch/v1/Job": { spec: { fields: JobSpec } },
  "policy/v1/PodDisruptionBudget": { spec: { fields: PodDisruptionBudgetSpec } },
  "resource.k8s.io/v1/ResourceClaimTemplate": { spec: { fields: ResourceClaimTemplateSpec } },
  "storage.k8s.io/v1/CSINode": { spec: { fields: CSINodeSpec } },
  "v1/ComponentStatus": { conditions: { keys: ["type"] } },
  "v1/Node": { spec: { fields: NodeSpec } },
  "v1/Pod": { spec: { fields: PodSpec } },
  "v1/PodTemplate": { template: { fields: PodTemplateSpec } },
  "v1/ReplicationController": { spec: { fields: ReplicationControllerSpec } },
  "v1/Service": { spec: { fields: ServiceSpec } },
  "v1/ServiceAccount": { secrets: { keys: ["name"] } },
};
