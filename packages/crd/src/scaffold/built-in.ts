/** The kinds that `trimtab/kinds` exports. The editor cannot import that, so a test keeps this list in step. */
export const BUILT_IN_KINDS: readonly string[] = `
  APIService Binding CSIDriver CSINode CSIStorageCapacity CertificateSigningRequest ClusterRole
  ClusterRoleBinding ComponentStatus ConfigMap ControllerRevision CoreEvent CronJob
  CustomResourceDefinition DaemonSet Deployment DeviceClass EndpointSlice Endpoints Event FlowSchema
  HorizontalPodAutoscaler IPAddress Ingress IngressClass Job Lease LimitRange
  LocalSubjectAccessReview MutatingWebhookConfiguration Namespace NetworkPolicy Node PersistentVolume
  PersistentVolumeClaim Pod PodDisruptionBudget PodTemplate PriorityClass PriorityLevelConfiguration
  ReplicaSet ReplicationController ResourceClaim ResourceClaimTemplate ResourceQuota ResourceSlice
  Role RoleBinding RuntimeClass Secret SelfSubjectAccessReview SelfSubjectReview
  SelfSubjectRulesReview Service ServiceAccount ServiceCIDR StatefulSet StorageClass
  SubjectAccessReview TokenReview ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
  ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass
`
  .trim()
  .split(/\s+/);
