// Written by scripts/schemas.js from the API server's OpenAPI. Do not edit.
// Each type has only the fields that lead to an enum. A list or a map stands for its values.

export type LabelSelectorRequirement = { operator: "DoesNotExist" | "Exists" | "In" | "NotIn" };
export type LabelSelector = { matchExpressions: LabelSelectorRequirement };
export type RuleWithOperations = { operations: "*" | "CONNECT" | "CREATE" | "DELETE" | "UPDATE" };
export type MutatingWebhook = {
  failurePolicy: "Fail" | "Ignore";
  matchPolicy: "Equivalent" | "Exact";
  namespaceSelector: LabelSelector;
  objectSelector: LabelSelector;
  rules: RuleWithOperations;
  sideEffects: "None" | "NoneOnDryRun" | "Some" | "Unknown";
};
export type MutatingWebhookConfiguration = { webhooks: MutatingWebhook };
export type NamedRuleWithOperations = { operations: "*" | "CONNECT" | "CREATE" | "DELETE" | "UPDATE" };
export type MatchResources = {
  excludeResourceRules: NamedRuleWithOperations;
  matchPolicy: "Equivalent" | "Exact";
  namespaceSelector: LabelSelector;
  objectSelector: LabelSelector;
  resourceRules: NamedRuleWithOperations;
};
export type ValidatingAdmissionPolicySpec = {
  failurePolicy: "Fail" | "Ignore";
  matchConstraints: MatchResources;
};
export type ValidatingAdmissionPolicy = { spec: ValidatingAdmissionPolicySpec };
export type ParamRef = { selector: LabelSelector };
export type ValidatingAdmissionPolicyBindingSpec = {
  matchResources: MatchResources;
  paramRef: ParamRef;
  validationActions: "Audit" | "Deny" | "Warn";
};
export type ValidatingAdmissionPolicyBinding = { spec: ValidatingAdmissionPolicyBindingSpec };
export type ValidatingWebhook = {
  failurePolicy: "Fail" | "Ignore";
  matchPolicy: "Equivalent" | "Exact";
  namespaceSelector: LabelSelector;
  objectSelector: LabelSelector;
  rules: RuleWithOperations;
  sideEffects: "None" | "NoneOnDryRun" | "Some" | "Unknown";
};
export type ValidatingWebhookConfiguration = { webhooks: ValidatingWebhook };
export type NodeSelectorRequirement = { operator: "DoesNotExist" | "Exists" | "Gt" | "In" | "Lt" | "NotIn" };
export type NodeSelectorTerm = {
  matchExpressions: NodeSelectorRequirement;
  matchFields: NodeSelectorRequirement;
};
export type PreferredSchedulingTerm = { preference: NodeSelectorTerm };
export type NodeSelector = { nodeSelectorTerms: NodeSelectorTerm };
export type NodeAffinity = {
  preferredDuringSchedulingIgnoredDuringExecution: PreferredSchedulingTerm;
  requiredDuringSchedulingIgnoredDuringExecution: NodeSelector;
};
export type PodAffinityTerm = { labelSelector: LabelSelector; namespaceSelector: LabelSelector };
export type WeightedPodAffinityTerm = { podAffinityTerm: PodAffinityTerm };
export type PodAffinity = {
  preferredDuringSchedulingIgnoredDuringExecution: WeightedPodAffinityTerm;
  requiredDuringSchedulingIgnoredDuringExecution: PodAffinityTerm;
};
export type PodAntiAffinity = {
  preferredDuringSchedulingIgnoredDuringExecution: WeightedPodAffinityTerm;
  requiredDuringSchedulingIgnoredDuringExecution: PodAffinityTerm;
};
export type Affinity = {
  nodeAffinity: NodeAffinity;
  podAffinity: PodAffinity;
  podAntiAffinity: PodAntiAffinity;
};
export type HTTPGetAction = { scheme: "HTTP" | "HTTPS" };
export type LifecycleHandler = { httpGet: HTTPGetAction };
export type Lifecycle = {
  postStart: LifecycleHandler;
  preStop: LifecycleHandler;
  stopSignal:
    | "SIGABRT"
    | "SIGALRM"
    | "SIGBUS"
    | "SIGCHLD"
    | "SIGCLD"
    | "SIGCONT"
    | "SIGFPE"
    | "SIGHUP"
    | "SIGILL"
    | "SIGINT"
    | "SIGIO"
    | "SIGIOT"
    | "SIGKILL"
    | "SIGPIPE"
    | "SIGPOLL"
    | "SIGPROF"
    | "SIGPWR"
    | "SIGQUIT"
    | "SIGRTMAX"
    | "SIGRTMAX-1"
    | "SIGRTMAX-10"
    | "SIGRTMAX-11"
    | "SIGRTMAX-12"
    | "SIGRTMAX-13"
    | "SIGRTMAX-14"
    | "SIGRTMAX-2"
    | "SIGRTMAX-3"
    | "SIGRTMAX-4"
    | "SIGRTMAX-5"
    | "SIGRTMAX-6"
    | "SIGRTMAX-7"
    | "SIGRTMAX-8"
    | "SIGRTMAX-9"
    | "SIGRTMIN"
    | "SIGRTMIN+1"
    | "SIGRTMIN+10"
    | "SIGRTMIN+11"
    | "SIGRTMIN+12"
    | "SIGRTMIN+13"
    | "SIGRTMIN+14"
    | "SIGRTMIN+15"
    | "SIGRTMIN+2"
    | "SIGRTMIN+3"
    | "SIGRTMIN+4"
    | "SIGRTMIN+5"
    | "SIGRTMIN+6"
    | "SIGRTMIN+7"
    | "SIGRTMIN+8"
    | "SIGRTMIN+9"
    | "SIGSEGV"
    | "SIGSTKFLT"
    | "SIGSTOP"
    | "SIGSYS"
    | "SIGTERM"
    | "SIGTRAP"
    | "SIGTSTP"
    | "SIGTTIN"
    | "SIGTTOU"
    | "SIGURG"
    | "SIGUSR1"
    | "SIGUSR2"
    | "SIGVTALRM"
    | "SIGWINCH"
    | "SIGXCPU"
    | "SIGXFSZ";
};
export type Probe = { httpGet: HTTPGetAction };
export type ContainerPort = { protocol: "SCTP" | "TCP" | "UDP" };
export type AppArmorProfile = { type: "Localhost" | "RuntimeDefault" | "Unconfined" };
export type SeccompProfile = { type: "Localhost" | "RuntimeDefault" | "Unconfined" };
export type SecurityContext = {
  appArmorProfile: AppArmorProfile;
  procMount: "Default" | "Unmasked";
  seccompProfile: SeccompProfile;
};
export type VolumeMount = { mountPropagation: "Bidirectional" | "HostToContainer" | "None" };
export type Container = {
  imagePullPolicy: "Always" | "IfNotPresent" | "Never";
  lifecycle: Lifecycle;
  livenessProbe: Probe;
  ports: ContainerPort;
  readinessProbe: Probe;
  securityContext: SecurityContext;
  startupProbe: Probe;
  terminationMessagePolicy: "FallbackToLogsOnError" | "File";
  volumeMounts: VolumeMount;
};
export type EphemeralContainer = {
  imagePullPolicy: "Always" | "IfNotPresent" | "Never";
  lifecycle: Lifecycle;
  livenessProbe: Probe;
  ports: ContainerPort;
  readinessProbe: Probe;
  securityContext: SecurityContext;
  startupProbe: Probe;
  terminationMessagePolicy: "FallbackToLogsOnError" | "File";
  volumeMounts: VolumeMount;
};
export type PodSecurityContext = {
  appArmorProfile: AppArmorProfile;
  fsGroupChangePolicy: "Always" | "OnRootMismatch";
  seccompProfile: SeccompProfile;
  supplementalGroupsPolicy: "Merge" | "Strict";
};
export type Toleration = {
  effect: "" | "NoExecute" | "NoSchedule" | "PreferNoSchedule";
  operator: "" | "Equal" | "Exists";
};
export type TopologySpreadConstraint = {
  labelSelector: LabelSelector;
  nodeAffinityPolicy: "Honor" | "Ignore";
  nodeTaintsPolicy: "Honor" | "Ignore";
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
};
export type AzureDiskVolumeSource = {
  cachingMode: "None" | "ReadOnly" | "ReadWrite";
  kind: "Dedicated" | "Managed" | "Shared";
};
export type PersistentVolumeClaimSpec = {
  accessModes: "ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod";
  selector: LabelSelector;
  volumeMode: "Block" | "Filesystem";
};
export type PersistentVolumeClaimTemplate = { spec: PersistentVolumeClaimSpec };
export type EphemeralVolumeSource = { volumeClaimTemplate: PersistentVolumeClaimTemplate };
export type HostPathVolumeSource = {
  type:
    | ""
    | "BlockDevice"
    | "CharDevice"
    | "Directory"
    | "DirectoryOrCreate"
    | "File"
    | "FileOrCreate"
    | "Socket";
};
export type ImageVolumeSource = { pullPolicy: "Always" | "IfNotPresent" | "Never" };
export type ClusterTrustBundleProjection = { labelSelector: LabelSelector };
export type VolumeProjection = { clusterTrustBundle: ClusterTrustBundleProjection };
export type ProjectedVolumeSource = { sources: VolumeProjection };
export type Volume = {
  azureDisk: AzureDiskVolumeSource;
  ephemeral: EphemeralVolumeSource;
  hostPath: HostPathVolumeSource;
  image: ImageVolumeSource;
  projected: ProjectedVolumeSource;
};
export type PodSpec = {
  affinity: Affinity;
  containers: Container;
  dnsPolicy: "ClusterFirst" | "ClusterFirstWithHostNet" | "Default" | "None";
  ephemeralContainers: EphemeralContainer;
  initContainers: Container;
  preemptionPolicy: "Never" | "PreemptLowerPriority";
  restartPolicy: "Always" | "Never" | "OnFailure";
  securityContext: PodSecurityContext;
  tolerations: Toleration;
  topologySpreadConstraints: TopologySpreadConstraint;
  volumes: Volume;
};
export type PodTemplateSpec = { spec: PodSpec };
export type DaemonSetUpdateStrategy = { type: "OnDelete" | "RollingUpdate" };
export type DaemonSetSpec = {
  selector: LabelSelector;
  template: PodTemplateSpec;
  updateStrategy: DaemonSetUpdateStrategy;
};
export type DaemonSet = { spec: DaemonSetSpec };
export type DeploymentStrategy = { type: "Recreate" | "RollingUpdate" };
export type DeploymentSpec = {
  selector: LabelSelector;
  strategy: DeploymentStrategy;
  template: PodTemplateSpec;
};
export type Deployment = { spec: DeploymentSpec };
export type ReplicaSetSpec = { selector: LabelSelector; template: PodTemplateSpec };
export type ReplicaSet = { spec: ReplicaSetSpec };
export type StatefulSetUpdateStrategy = { type: "OnDelete" | "RollingUpdate" };
export type ModifyVolumeStatus = { status: "InProgress" | "Infeasible" | "Pending" };
export type PersistentVolumeClaimStatus = {
  accessModes: "ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod";
  allocatedResourceStatuses:
    | "ControllerResizeInProgress"
    | "ControllerResizeInfeasible"
    | "NodeResizeInProgress"
    | "NodeResizeInfeasible"
    | "NodeResizePending";
  modifyVolumeStatus: ModifyVolumeStatus;
  phase: "Bound" | "Lost" | "Pending";
};
export type PersistentVolumeClaim = { spec: PersistentVolumeClaimSpec; status: PersistentVolumeClaimStatus };
export type StatefulSetSpec = {
  podManagementPolicy: "OrderedReady" | "Parallel";
  selector: LabelSelector;
  template: PodTemplateSpec;
  updateStrategy: StatefulSetUpdateStrategy;
  volumeClaimTemplates: PersistentVolumeClaim;
};
export type StatefulSet = { spec: StatefulSetSpec };
export type LabelSelectorAttributes = { requirements: LabelSelectorRequirement };
export type ResourceAttributes = { labelSelector: LabelSelectorAttributes };
export type SubjectAccessReviewSpec = { resourceAttributes: ResourceAttributes };
export type LocalSubjectAccessReview = { spec: SubjectAccessReviewSpec };
export type SelfSubjectAccessReviewSpec = { resourceAttributes: ResourceAttributes };
export type SelfSubjectAccessReview = { spec: SelfSubjectAccessReviewSpec };
export type SubjectAccessReview = { spec: SubjectAccessReviewSpec };
export type MetricIdentifier = { selector: LabelSelector };
export type ExternalMetricSource = { metric: MetricIdentifier };
export type ObjectMetricSource = { metric: MetricIdentifier };
export type PodsMetricSource = { metric: MetricIdentifier };
export type MetricSpec = {
  external: ExternalMetricSource;
  object: ObjectMetricSource;
  pods: PodsMetricSource;
};
export type HorizontalPodAutoscalerSpec = { metrics: MetricSpec };
export type ExternalMetricStatus = { metric: MetricIdentifier };
export type ObjectMetricStatus = { metric: MetricIdentifier };
export type PodsMetricStatus = { metric: MetricIdentifier };
export type MetricStatus = {
  external: ExternalMetricStatus;
  object: ObjectMetricStatus;
  pods: PodsMetricStatus;
};
export type HorizontalPodAutoscalerStatus = { currentMetrics: MetricStatus };
export type HorizontalPodAutoscaler = {
  spec: HorizontalPodAutoscalerSpec;
  status: HorizontalPodAutoscalerStatus;
};
export type PodFailurePolicyOnExitCodesRequirement = { operator: "In" | "NotIn" };
export type PodFailurePolicyRule = {
  action: "Count" | "FailIndex" | "FailJob" | "Ignore";
  onExitCodes: PodFailurePolicyOnExitCodesRequirement;
};
export type PodFailurePolicy = { rules: PodFailurePolicyRule };
export type JobSpec = {
  completionMode: "Indexed" | "NonIndexed";
  podFailurePolicy: PodFailurePolicy;
  podReplacementPolicy: "Failed" | "TerminatingOrFailed";
  selector: LabelSelector;
  template: PodTemplateSpec;
};
export type JobTemplateSpec = { spec: JobSpec };
export type CronJobSpec = { concurrencyPolicy: "Allow" | "Forbid" | "Replace"; jobTemplate: JobTemplateSpec };
export type CronJob = { spec: CronJobSpec };
export type Job = { spec: JobSpec };
export type CertificateSigningRequestSpec = {
  usages:
    | "any"
    | "cert sign"
    | "client auth"
    | "code signing"
    | "content commitment"
    | "crl sign"
    | "data encipherment"
    | "decipher only"
    | "digital signature"
    | "email protection"
    | "encipher only"
    | "ipsec end system"
    | "ipsec tunnel"
    | "ipsec user"
    | "key agreement"
    | "key encipherment"
    | "microsoft sgc"
    | "netscape sgc"
    | "ocsp signing"
    | "s/mime"
    | "server auth"
    | "signing"
    | "timestamping";
};
export type CertificateSigningRequest = { spec: CertificateSigningRequestSpec };
export type EndpointPort = { protocol: "SCTP" | "TCP" | "UDP" };
export type EndpointSubset = { ports: EndpointPort };
export type Endpoints = { subsets: EndpointSubset };
export type NamespaceStatus = { phase: "Active" | "Terminating" };
export type Namespace = { status: NamespaceStatus };
export type Taint = { effect: "NoExecute" | "NoSchedule" | "PreferNoSchedule" };
export type NodeSpec = { taints: Taint };
export type NodeStatus = { phase: "Pending" | "Running" | "Terminated" };
export type Node = { spec: NodeSpec; status: NodeStatus };
export type VolumeNodeAffinity = { required: NodeSelector };
export type PersistentVolumeSpec = {
  accessModes: "ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod";
  azureDisk: AzureDiskVolumeSource;
  hostPath: HostPathVolumeSource;
  nodeAffinity: VolumeNodeAffinity;
  persistentVolumeReclaimPolicy: "Delete" | "Recycle" | "Retain";
  volumeMode: "Block" | "Filesystem";
};
export type PersistentVolumeStatus = { phase: "Available" | "Bound" | "Failed" | "Pending" | "Released" };
export type PersistentVolume = { spec: PersistentVolumeSpec; status: PersistentVolumeStatus };
export type ContainerStatus = {
  stopSignal:
    | "SIGABRT"
    | "SIGALRM"
    | "SIGBUS"
    | "SIGCHLD"
    | "SIGCLD"
    | "SIGCONT"
    | "SIGFPE"
    | "SIGHUP"
    | "SIGILL"
    | "SIGINT"
    | "SIGIO"
    | "SIGIOT"
    | "SIGKILL"
    | "SIGPIPE"
    | "SIGPOLL"
    | "SIGPROF"
    | "SIGPWR"
    | "SIGQUIT"
    | "SIGRTMAX"
    | "SIGRTMAX-1"
    | "SIGRTMAX-10"
    | "SIGRTMAX-11"
    | "SIGRTMAX-12"
    | "SIGRTMAX-13"
    | "SIGRTMAX-14"
    | "SIGRTMAX-2"
    | "SIGRTMAX-3"
    | "SIGRTMAX-4"
    | "SIGRTMAX-5"
    | "SIGRTMAX-6"
    | "SIGRTMAX-7"
    | "SIGRTMAX-8"
    | "SIGRTMAX-9"
    | "SIGRTMIN"
    | "SIGRTMIN+1"
    | "SIGRTMIN+10"
    | "SIGRTMIN+11"
    | "SIGRTMIN+12"
    | "SIGRTMIN+13"
    | "SIGRTMIN+14"
    | "SIGRTMIN+15"
    | "SIGRTMIN+2"
    | "SIGRTMIN+3"
    | "SIGRTMIN+4"
    | "SIGRTMIN+5"
    | "SIGRTMIN+6"
    | "SIGRTMIN+7"
    | "SIGRTMIN+8"
    | "SIGRTMIN+9"
    | "SIGSEGV"
    | "SIGSTKFLT"
    | "SIGSTOP"
    | "SIGSYS"
    | "SIGTERM"
    | "SIGTRAP"
    | "SIGTSTP"
    | "SIGTTIN"
    | "SIGTTOU"
    | "SIGURG"
    | "SIGUSR1"
    | "SIGUSR2"
    | "SIGVTALRM"
    | "SIGWINCH"
    | "SIGXCPU"
    | "SIGXFSZ";
};
export type PodStatus = {
  containerStatuses: ContainerStatus;
  ephemeralContainerStatuses: ContainerStatus;
  initContainerStatuses: ContainerStatus;
  phase: "Failed" | "Pending" | "Running" | "Succeeded" | "Unknown";
  qosClass: "BestEffort" | "Burstable" | "Guaranteed";
};
export type Pod = { spec: PodSpec; status: PodStatus };
export type PodTemplate = { template: PodTemplateSpec };
export type ReplicationControllerSpec = { template: PodTemplateSpec };
export type ReplicationController = { spec: ReplicationControllerSpec };
export type ScopedResourceSelectorRequirement = {
  operator: "DoesNotExist" | "Exists" | "In" | "NotIn";
  scopeName:
    | "BestEffort"
    | "CrossNamespacePodAffinity"
    | "NotBestEffort"
    | "NotTerminating"
    | "PriorityClass"
    | "Terminating"
    | "VolumeAttributesClass";
};
export type ScopeSelector = { matchExpressions: ScopedResourceSelectorRequirement };
export type ResourceQuotaSpec = {
  scopeSelector: ScopeSelector;
  scopes:
    | "BestEffort"
    | "CrossNamespacePodAffinity"
    | "NotBestEffort"
    | "NotTerminating"
    | "PriorityClass"
    | "Terminating"
    | "VolumeAttributesClass";
};
export type ResourceQuota = { spec: ResourceQuotaSpec };
export type ServicePort = { protocol: "SCTP" | "TCP" | "UDP" };
export type ServiceSpec = {
  externalTrafficPolicy: "Cluster" | "Local";
  internalTrafficPolicy: "Cluster" | "Local";
  ipFamilies: "" | "IPv4" | "IPv6";
  ipFamilyPolicy: "PreferDualStack" | "RequireDualStack" | "SingleStack";
  ports: ServicePort;
  sessionAffinity: "ClientIP" | "None";
  type: "ClusterIP" | "ExternalName" | "LoadBalancer" | "NodePort";
};
export type PortStatus = { protocol: "SCTP" | "TCP" | "UDP" };
export type LoadBalancerIngress = { ports: PortStatus };
export type LoadBalancerStatus = { ingress: LoadBalancerIngress };
export type ServiceStatus = { loadBalancer: LoadBalancerStatus };
export type Service = { spec: ServiceSpec; status: ServiceStatus };
export type DiscoveryV1EndpointPort = { protocol: "SCTP" | "TCP" | "UDP" };
export type EndpointSlice = { addressType: "FQDN" | "IPv4" | "IPv6"; ports: DiscoveryV1EndpointPort };
export type HTTPIngressPath = { pathType: "Exact" | "ImplementationSpecific" | "Prefix" };
export type HTTPIngressRuleValue = { paths: HTTPIngressPath };
export type IngressRule = { http: HTTPIngressRuleValue };
export type IngressSpec = { rules: IngressRule };
export type IngressPortStatus = { protocol: "SCTP" | "TCP" | "UDP" };
export type IngressLoadBalancerIngress = { ports: IngressPortStatus };
export type IngressLoadBalancerStatus = { ingress: IngressLoadBalancerIngress };
export type IngressStatus = { loadBalancer: IngressLoadBalancerStatus };
export type Ingress = { spec: IngressSpec; status: IngressStatus };
export type NetworkPolicyPort = { protocol: "SCTP" | "TCP" | "UDP" };
export type NetworkPolicyPeer = { namespaceSelector: LabelSelector; podSelector: LabelSelector };
export type NetworkPolicyEgressRule = { ports: NetworkPolicyPort; to: NetworkPolicyPeer };
export type NetworkPolicyIngressRule = { from: NetworkPolicyPeer; ports: NetworkPolicyPort };
export type NetworkPolicySpec = {
  egress: NetworkPolicyEgressRule;
  ingress: NetworkPolicyIngressRule;
  podSelector: LabelSelector;
  policyTypes: "Egress" | "Ingress";
};
export type NetworkPolicy = { spec: NetworkPolicySpec };
export type Scheduling = { tolerations: Toleration };
export type RuntimeClass = { scheduling: Scheduling };
export type PodDisruptionBudgetSpec = {
  selector: LabelSelector;
  unhealthyPodEvictionPolicy: "AlwaysAllow" | "IfHealthyBudget";
};
export type PodDisruptionBudget = { spec: PodDisruptionBudgetSpec };
export type AggregationRule = { clusterRoleSelectors: LabelSelector };
export type ClusterRole = { aggregationRule: AggregationRule };
export type DeviceToleration = { effect: "NoExecute" | "NoSchedule"; operator: "Equal" | "Exists" };
export type ExactDeviceRequest = { tolerations: DeviceToleration };
export type DeviceSubRequest = { tolerations: DeviceToleration };
export type DeviceRequest = { exactly: ExactDeviceRequest; firstAvailable: DeviceSubRequest };
export type DeviceClaim = { requests: DeviceRequest };
export type ResourceClaimSpec = { devices: DeviceClaim };
export type DeviceRequestAllocationResult = { tolerations: DeviceToleration };
export type DeviceAllocationResult = { results: DeviceRequestAllocationResult };
export type AllocationResult = { devices: DeviceAllocationResult; nodeSelector: NodeSelector };
export type ResourceClaimStatus = { allocation: AllocationResult };
export type ResourceClaim = { spec: ResourceClaimSpec; status: ResourceClaimStatus };
export type ResourceClaimTemplateSpec = { spec: ResourceClaimSpec };
export type ResourceClaimTemplate = { spec: ResourceClaimTemplateSpec };
export type DeviceTaint = { effect: "NoExecute" | "NoSchedule" };
export type Device = { nodeSelector: NodeSelector; taints: DeviceTaint };
export type ResourceSliceSpec = { devices: Device; nodeSelector: NodeSelector };
export type ResourceSlice = { spec: ResourceSliceSpec };
export type PriorityClass = { preemptionPolicy: "Never" | "PreemptLowerPriority" };
export type CSIStorageCapacity = { nodeTopology: LabelSelector };
export type StorageClass = {
  reclaimPolicy: "Delete" | "Recycle" | "Retain";
  volumeBindingMode: "Immediate" | "WaitForFirstConsumer";
};
export type VolumeAttachmentSource = { inlineVolumeSpec: PersistentVolumeSpec };
export type VolumeAttachmentSpec = { source: VolumeAttachmentSource };
export type VolumeAttachment = { spec: VolumeAttachmentSpec };

/** By apiVersion and kind. */
export type ByKind = {
  "admissionregistration.k8s.io/v1/MutatingWebhookConfiguration": MutatingWebhookConfiguration;
  "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy": ValidatingAdmissionPolicy;
  "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicyBinding": ValidatingAdmissionPolicyBinding;
  "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration": ValidatingWebhookConfiguration;
  "apps/v1/DaemonSet": DaemonSet;
  "apps/v1/Deployment": Deployment;
  "apps/v1/ReplicaSet": ReplicaSet;
  "apps/v1/StatefulSet": StatefulSet;
  "authorization.k8s.io/v1/LocalSubjectAccessReview": LocalSubjectAccessReview;
  "authorization.k8s.io/v1/SelfSubjectAccessReview": SelfSubjectAccessReview;
  "authorization.k8s.io/v1/SubjectAccessReview": SubjectAccessReview;
  "autoscaling/v2/HorizontalPodAutoscaler": HorizontalPodAutoscaler;
  "batch/v1/CronJob": CronJob;
  "batch/v1/Job": Job;
  "certificates.k8s.io/v1/CertificateSigningRequest": CertificateSigningRequest;
  "discovery.k8s.io/v1/EndpointSlice": EndpointSlice;
  "networking.k8s.io/v1/Ingress": Ingress;
  "networking.k8s.io/v1/NetworkPolicy": NetworkPolicy;
  "node.k8s.io/v1/RuntimeClass": RuntimeClass;
  "policy/v1/PodDisruptionBudget": PodDisruptionBudget;
  "rbac.authorization.k8s.io/v1/ClusterRole": ClusterRole;
  "resource.k8s.io/v1/ResourceClaim": ResourceClaim;
  "resource.k8s.io/v1/ResourceClaimTemplate": ResourceClaimTemplate;
  "resource.k8s.io/v1/ResourceSlice": ResourceSlice;
  "scheduling.k8s.io/v1/PriorityClass": PriorityClass;
  "storage.k8s.io/v1/CSIStorageCapacity": CSIStorageCapacity;
  "storage.k8s.io/v1/StorageClass": StorageClass;
  "storage.k8s.io/v1/VolumeAttachment": VolumeAttachment;
  "v1/Endpoints": Endpoints;
  "v1/Namespace": Namespace;
  "v1/Node": Node;
  "v1/PersistentVolume": PersistentVolume;
  "v1/PersistentVolumeClaim": PersistentVolumeClaim;
  "v1/Pod": Pod;
  "v1/PodTemplate": PodTemplate;
  "v1/ReplicationController": ReplicationController;
  "v1/ResourceQuota": ResourceQuota;
  "v1/Service": Service;
};
