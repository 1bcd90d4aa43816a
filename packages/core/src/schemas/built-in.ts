// Written by scripts/schemas.js from the API server's OpenAPI. Do not edit.
// The comments are those of Kubernetes, which is under the Apache License 2.0.
import { z } from "zod";
import { k8s } from "../resource/k8s.ts";
import { atomicObject, object, optionalOrNull } from "./object.ts";

const boolean = z.boolean();
const int32 = z.int32();
const int64 = z.int();
const intOrString = k8s.intOrString();
const quantity = k8s.quantity();
const string = z.string();
const time = z.iso.datetime({ offset: true });

/** The metadata of a template. */
export type ObjectMeta = {
  /** Annotations is an unstructured key value map stored with a resource that may be set by external tools to store and retrieve arbitrary metadata. */
  annotations?: Record<string, string>;
  /** CreationTimestamp is a timestamp representing the server time when this object was created. */
  creationTimestamp?: string;
  /** Must be empty before the object is deleted from the registry. */
  finalizers?: string[];
  /** GenerateName is an optional prefix, used by the server, to generate a unique name ONLY IF the Name field has not been provided. */
  generateName?: string;
  /** Map of string keys and values that can be used to organize and categorize (scope and select) objects. */
  labels?: Record<string, string>;
  /** Name must be unique within a namespace. */
  name?: string;
  /** Namespace defines the space within which each name must be unique. */
  namespace?: string;
};
export const ObjectMeta = object<ObjectMeta>({
  annotations: z.record(string, string).optional(),
  creationTimestamp: optionalOrNull(time),
  finalizers: z.array(string).check(k8s.unique()).optional(),
  generateName: string.optional(),
  labels: z.record(string, string).optional(),
  name: string.optional(),
  namespace: string.optional(),
});

/** PodFailurePolicyOnExitCodesRequirement describes the requirement for handling a failed pod based on its container exit codes. */
export type PodFailurePolicyOnExitCodesRequirement = {
  /** Restricts the check for exit codes to the container with the specified name. */
  containerName?: string;
  /** Represents the relationship between the container exit code(s) and the specified values. */
  operator: "In" | "NotIn";
  /** Specifies the set of values. */
  values: number[];
};
export const PodFailurePolicyOnExitCodesRequirement = object<PodFailurePolicyOnExitCodesRequirement>({
  containerName: optionalOrNull(string),
  operator: z.enum(["In", "NotIn"]),
  values: z.array(int32).check(k8s.unique()),
});

/** PodFailurePolicyOnPodConditionsPattern describes a pattern for matching an actual pod condition type. */
export type PodFailurePolicyOnPodConditionsPattern = {
  /** Specifies the required Pod condition status. */
  status?: string;
  /** Specifies the required Pod condition type. */
  type: string;
};
export const PodFailurePolicyOnPodConditionsPattern = object<PodFailurePolicyOnPodConditionsPattern>({
  status: string.optional(),
  type: string,
});

/** PodFailurePolicyRule describes how a pod failure is handled when the requirements are met. */
export type PodFailurePolicyRule = {
  /** Specifies the action taken on a pod failure when the requirements are satisfied. */
  action: "Count" | "FailIndex" | "FailJob" | "Ignore";
  /** Represents the requirement on the container exit codes. */
  onExitCodes?: PodFailurePolicyOnExitCodesRequirement;
  /** Represents the requirement on the pod conditions. */
  onPodConditions?: PodFailurePolicyOnPodConditionsPattern[];
};
export const PodFailurePolicyRule = object<PodFailurePolicyRule>({
  action: z.enum(["Count", "FailIndex", "FailJob", "Ignore"]),
  onExitCodes: optionalOrNull(PodFailurePolicyOnExitCodesRequirement),
  onPodConditions: optionalOrNull(z.array(PodFailurePolicyOnPodConditionsPattern)),
});

/** PodFailurePolicy describes how failed pods influence the backoffLimit. */
export type PodFailurePolicy = {
  /** A list of pod failure policy rules. */
  rules: PodFailurePolicyRule[];
};
export const PodFailurePolicy = object<PodFailurePolicy>({ rules: z.array(PodFailurePolicyRule) });

/** A label selector requirement is a selector that contains values, a key, and an operator that relates the key and values. */
export type LabelSelectorRequirement = {
  /** key is the label key that the selector applies to. */
  key: string;
  /** operator represents a key's relationship to a set of values. */
  operator: "DoesNotExist" | "Exists" | "In" | "NotIn";
  /** values is an array of string values. */
  values?: string[];
};
export const LabelSelectorRequirement = object<LabelSelectorRequirement>({
  key: string,
  operator: z.enum(["DoesNotExist", "Exists", "In", "NotIn"]),
  values: z.array(string).optional(),
});

/** A label selector is a label query over a set of resources. */
export type LabelSelector = {
  /** matchExpressions is a list of label selector requirements. */
  matchExpressions?: LabelSelectorRequirement[];
  /** matchLabels is a map of {key,value} pairs. */
  matchLabels?: Record<string, string>;
};
export const LabelSelector = atomicObject<LabelSelector>({
  matchExpressions: z.array(LabelSelectorRequirement).optional(),
  matchLabels: z.record(string, string).optional(),
});

/** SuccessPolicyRule describes rule for declaring a Job as succeeded. */
export type SuccessPolicyRule = {
  /** succeededCount specifies the minimal required size of the actual set of the succeeded indexes for the Job. */
  succeededCount?: number;
  /** succeededIndexes specifies the set of indexes which need to be contained in the actual set of the succeeded indexes for the Job. */
  succeededIndexes?: string;
};
export const SuccessPolicyRule = object<SuccessPolicyRule>({
  succeededCount: int32.optional(),
  succeededIndexes: string.optional(),
});

/** SuccessPolicy describes when a Job can be declared as succeeded based on the success of some indexes. */
export type SuccessPolicy = {
  /** rules represents the list of alternative rules for the declaring the Jobs as successful before `.status.succeeded >= .spec.completions`. Once any of the rules are met, the "SuccessCriteriaMet" condition is added, and the lingering pods are removed. */
  rules: SuccessPolicyRule[];
};
export const SuccessPolicy = object<SuccessPolicy>({ rules: z.array(SuccessPolicyRule) });

/** A node selector requirement is a selector that contains values, a key, and an operator that relates the key and values. */
export type NodeSelectorRequirement = {
  /** The label key that the selector applies to. */
  key: string;
  /** Represents a key's relationship to a set of values. */
  operator: "DoesNotExist" | "Exists" | "Gt" | "In" | "Lt" | "NotIn";
  /** An array of string values. */
  values?: string[];
};
export const NodeSelectorRequirement = object<NodeSelectorRequirement>({
  key: string,
  operator: z.enum(["DoesNotExist", "Exists", "Gt", "In", "Lt", "NotIn"]),
  values: z.array(string).optional(),
});

/** A null or empty node selector term matches no objects. */
export type NodeSelectorTerm = {
  /** A list of node selector requirements by node's labels. */
  matchExpressions?: NodeSelectorRequirement[];
  /** A list of node selector requirements by node's fields. */
  matchFields?: NodeSelectorRequirement[];
};
export const NodeSelectorTerm = atomicObject<NodeSelectorTerm>({
  matchExpressions: z.array(NodeSelectorRequirement).optional(),
  matchFields: z.array(NodeSelectorRequirement).optional(),
});

/** An empty preferred scheduling term matches all objects with implicit weight 0 (i.e. it's a no-op). */
export type PreferredSchedulingTerm = {
  /** A node selector term, associated with the corresponding weight. */
  preference: NodeSelectorTerm;
  /** Weight associated with matching the corresponding nodeSelectorTerm, in the range 1-100. */
  weight: number;
};
export const PreferredSchedulingTerm = object<PreferredSchedulingTerm>({
  preference: NodeSelectorTerm,
  weight: int32,
});

/** A node selector represents the union of the results of one or more label queries over a set of nodes; that is, it represents the OR of the selectors represented by the node selector terms. */
export type NodeSelector = {
  /** Required. */
  nodeSelectorTerms: NodeSelectorTerm[];
};
export const NodeSelector = atomicObject<NodeSelector>({ nodeSelectorTerms: z.array(NodeSelectorTerm) });

/** Node affinity is a group of node affinity scheduling rules. */
export type NodeAffinity = {
  /** The scheduler will prefer to schedule pods to nodes that satisfy the affinity expressions specified by this field, but it may choose a node that violates one or more of the expressions. */
  preferredDuringSchedulingIgnoredDuringExecution?: PreferredSchedulingTerm[];
  /** If the affinity requirements specified by this field are not met at scheduling time, the pod will not be scheduled onto the node. */
  requiredDuringSchedulingIgnoredDuringExecution?: NodeSelector;
};
export const NodeAffinity = object<NodeAffinity>({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(PreferredSchedulingTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: NodeSelector.optional(),
});

/** Defines a set of pods (namely those matching the labelSelector relative to the given namespace(s)) that this pod should be co-located (affinity) or not co-located (anti-affinity) with, where co-located is defined as running on a node whose value of the label with key <topologyKey> matches that of any node on which a pod of the set of pods is running. */
export type PodAffinityTerm = {
  /** A label query over a set of resources, in this case pods. */
  labelSelector?: LabelSelector;
  /** MatchLabelKeys is a set of pod label keys to select which pods will be taken into consideration. */
  matchLabelKeys?: string[];
  /** MismatchLabelKeys is a set of pod label keys to select which pods will be taken into consideration. */
  mismatchLabelKeys?: string[];
  /** A label query over the set of namespaces that the term applies to. */
  namespaceSelector?: LabelSelector;
  /** namespaces specifies a static list of namespace names that the term applies to. */
  namespaces?: string[];
  /** This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching the labelSelector in the specified namespaces, where co-located is defined as running on a node whose value of the label with key topologyKey matches that of any node on which any of the selected pods is running. */
  topologyKey: string;
};
export const PodAffinityTerm = object<PodAffinityTerm>({
  labelSelector: LabelSelector.optional(),
  matchLabelKeys: z.array(string).optional(),
  mismatchLabelKeys: z.array(string).optional(),
  namespaceSelector: LabelSelector.optional(),
  namespaces: z.array(string).optional(),
  topologyKey: string,
});

/** The weights of all of the matched WeightedPodAffinityTerm fields are added per-node to find the most preferred node(s). */
export type WeightedPodAffinityTerm = {
  /** Required. */
  podAffinityTerm: PodAffinityTerm;
  /** weight associated with matching the corresponding podAffinityTerm, in the range 1-100. */
  weight: number;
};
export const WeightedPodAffinityTerm = object<WeightedPodAffinityTerm>({
  podAffinityTerm: PodAffinityTerm,
  weight: int32,
});

/** Pod affinity is a group of inter pod affinity scheduling rules. */
export type PodAffinity = {
  /** The scheduler will prefer to schedule pods to nodes that satisfy the affinity expressions specified by this field, but it may choose a node that violates one or more of the expressions. */
  preferredDuringSchedulingIgnoredDuringExecution?: WeightedPodAffinityTerm[];
  /** If the affinity requirements specified by this field are not met at scheduling time, the pod will not be scheduled onto the node. */
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
};
export const PodAffinity = object<PodAffinity>({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(WeightedPodAffinityTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(PodAffinityTerm).optional(),
});

/** Pod anti affinity is a group of inter pod anti affinity scheduling rules. */
export type PodAntiAffinity = {
  /** The scheduler will prefer to schedule pods to nodes that satisfy the anti-affinity expressions specified by this field, but it may choose a node that violates one or more of the expressions. */
  preferredDuringSchedulingIgnoredDuringExecution?: WeightedPodAffinityTerm[];
  /** If the anti-affinity requirements specified by this field are not met at scheduling time, the pod will not be scheduled onto the node. */
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
};
export const PodAntiAffinity = object<PodAntiAffinity>({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(WeightedPodAffinityTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(PodAffinityTerm).optional(),
});

/** Affinity is a group of affinity scheduling rules. */
export type Affinity = {
  /** Describes node affinity scheduling rules for the pod. */
  nodeAffinity?: NodeAffinity;
  /** Describes pod affinity scheduling rules (e.g. co-locate this pod in the same node, zone, etc. as some other pod(s)). */
  podAffinity?: PodAffinity;
  /** Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in the same node, zone, etc. as some other pod(s)). */
  podAntiAffinity?: PodAntiAffinity;
};
export const Affinity = object<Affinity>({
  nodeAffinity: NodeAffinity.optional(),
  podAffinity: PodAffinity.optional(),
  podAntiAffinity: PodAntiAffinity.optional(),
});

/** Selects a key from a ConfigMap. */
export type ConfigMapKeySelector = {
  /** The key to select. */
  key: string;
  /** Name of the referent. */
  name?: string;
  /** Specify whether the ConfigMap or its key must be defined. */
  optional?: boolean;
};
export const ConfigMapKeySelector = atomicObject<ConfigMapKeySelector>({
  key: string,
  name: string.optional(),
  optional: boolean.optional(),
});

/** ObjectFieldSelector selects an APIVersioned field of an object. */
export type ObjectFieldSelector = {
  /** Version of the schema the FieldPath is written in terms of, defaults to "v1". */
  apiVersion?: string;
  /** Path of the field to select in the specified API version. */
  fieldPath: string;
};
export const ObjectFieldSelector = atomicObject<ObjectFieldSelector>({
  apiVersion: string.optional(),
  fieldPath: string,
});

/** FileKeySelector selects a key of the env file. */
export type FileKeySelector = {
  /** The key within the env file. */
  key: string;
  /** Specify whether the file or its key must be defined. */
  optional?: boolean;
  /** The path within the volume from which to select the file. */
  path: string;
  /** The name of the volume mount containing the env file. */
  volumeName: string;
};
export const FileKeySelector = atomicObject<FileKeySelector>({
  key: string,
  optional: boolean.optional(),
  path: string,
  volumeName: string,
});

/** ResourceFieldSelector represents container resources (cpu, memory) and their output format. */
export type ResourceFieldSelector = {
  /** Container name: required for volumes, optional for env vars. */
  containerName?: string;
  /** Specifies the output format of the exposed resources, defaults to "1". */
  divisor?: string | number;
  /** Required: resource to select. */
  resource: string;
};
export const ResourceFieldSelector = atomicObject<ResourceFieldSelector>({
  containerName: string.optional(),
  divisor: quantity.optional(),
  resource: string,
});

/** SecretKeySelector selects a key of a Secret. */
export type SecretKeySelector = {
  /** The key of the secret to select from. */
  key: string;
  /** Name of the referent. */
  name?: string;
  /** Specify whether the Secret or its key must be defined. */
  optional?: boolean;
};
export const SecretKeySelector = atomicObject<SecretKeySelector>({
  key: string,
  name: string.optional(),
  optional: boolean.optional(),
});

/** EnvVarSource represents a source for the value of an EnvVar. */
export type EnvVarSource = {
  /** Selects a key of a ConfigMap. */
  configMapKeyRef?: ConfigMapKeySelector;
  /** Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`, spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs. */
  fieldRef?: ObjectFieldSelector;
  /** FileKeyRef selects a key of the env file. */
  fileKeyRef?: FileKeySelector;
  /** Selects a resource of the container: only resources limits and requests (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported. */
  resourceFieldRef?: ResourceFieldSelector;
  /** Selects a key of a secret in the pod's namespace. */
  secretKeyRef?: SecretKeySelector;
};
export const EnvVarSource = object<EnvVarSource>({
  configMapKeyRef: ConfigMapKeySelector.optional(),
  fieldRef: ObjectFieldSelector.optional(),
  fileKeyRef: FileKeySelector.optional(),
  resourceFieldRef: ResourceFieldSelector.optional(),
  secretKeyRef: SecretKeySelector.optional(),
});

/** EnvVar represents an environment variable present in a Container. */
export type EnvVar = {
  /** Name of the environment variable. */
  name: string;
  /** Variable references $(VAR_NAME) are expanded using the previously defined environment variables in the container and any service environment variables. */
  value?: string;
  /** Source for the environment variable's value. */
  valueFrom?: EnvVarSource;
};
export const EnvVar = object<EnvVar>({
  name: string,
  value: string.optional(),
  valueFrom: EnvVarSource.optional(),
});

/** ConfigMapEnvSource selects a ConfigMap to populate the environment variables with. */
export type ConfigMapEnvSource = {
  /** Name of the referent. */
  name?: string;
  /** Specify whether the ConfigMap must be defined. */
  optional?: boolean;
};
export const ConfigMapEnvSource = object<ConfigMapEnvSource>({
  name: string.optional(),
  optional: boolean.optional(),
});

/** SecretEnvSource selects a Secret to populate the environment variables with. */
export type SecretEnvSource = {
  /** Name of the referent. */
  name?: string;
  /** Specify whether the Secret must be defined. */
  optional?: boolean;
};
export const SecretEnvSource = object<SecretEnvSource>({
  name: string.optional(),
  optional: boolean.optional(),
});

/** EnvFromSource represents the source of a set of ConfigMaps or Secrets. */
export type EnvFromSource = {
  /** The ConfigMap to select from. */
  configMapRef?: ConfigMapEnvSource;
  /** Optional text to prepend to the name of each environment variable. */
  prefix?: string;
  /** The Secret to select from. */
  secretRef?: SecretEnvSource;
};
export const EnvFromSource = object<EnvFromSource>({
  configMapRef: ConfigMapEnvSource.optional(),
  prefix: string.optional(),
  secretRef: SecretEnvSource.optional(),
});

/** ExecAction describes a "run in container" action. */
export type ExecAction = {
  /** Command is the command line to execute inside the container, the working directory for the command  is root ('/') in the container's filesystem. */
  command?: string[];
};
export const ExecAction = object<ExecAction>({ command: z.array(string).optional() });

/** HTTPHeader describes a custom header to be used in HTTP probes. */
export type HTTPHeader = {
  /** The header field name. */
  name: string;
  /** The header field value. */
  value: string;
};
export const HTTPHeader = object<HTTPHeader>({ name: string, value: string });

/** HTTPGetAction describes an action based on HTTP Get requests. */
export type HTTPGetAction = {
  /** Host name to connect to, defaults to the pod IP. */
  host?: string;
  /** Custom headers to set in the request. */
  httpHeaders?: HTTPHeader[];
  /** Path to access on the HTTP server. */
  path?: string;
  /** Name or number of the port to access on the container. */
  port: string | number;
  /** Scheme to use for connecting to the host. */
  scheme?: "HTTP" | "HTTPS";
};
export const HTTPGetAction = object<HTTPGetAction>({
  host: string.optional(),
  httpHeaders: z.array(HTTPHeader).optional(),
  path: string.optional(),
  port: intOrString,
  scheme: z.enum(["HTTP", "HTTPS"]).optional(),
});

/** SleepAction describes a "sleep" action. */
export type SleepAction = {
  /** Seconds is the number of seconds to sleep. */
  seconds: number;
};
export const SleepAction = object<SleepAction>({ seconds: int64 });

/** TCPSocketAction describes an action based on opening a socket. */
export type TCPSocketAction = {
  /** Optional: Host name to connect to, defaults to the pod IP. */
  host?: string;
  /** Number or name of the port to access on the container. */
  port: string | number;
};
export const TCPSocketAction = object<TCPSocketAction>({ host: string.optional(), port: intOrString });

/** LifecycleHandler defines a specific action that should be taken in a lifecycle hook. */
export type LifecycleHandler = {
  /** Exec specifies a command to execute in the container. */
  exec?: ExecAction;
  /** HTTPGet specifies an HTTP GET request to perform. */
  httpGet?: HTTPGetAction;
  /** Sleep represents a duration that the container should sleep. */
  sleep?: SleepAction;
  /** Deprecated. */
  tcpSocket?: TCPSocketAction;
};
export const LifecycleHandler = object<LifecycleHandler>({
  exec: ExecAction.optional(),
  httpGet: HTTPGetAction.optional(),
  sleep: SleepAction.optional(),
  tcpSocket: TCPSocketAction.optional(),
});

/** Lifecycle describes actions that the management system should take in response to container lifecycle events. */
export type Lifecycle = {
  /** PostStart is called immediately after a container is created. */
  postStart?: LifecycleHandler;
  /** PreStop is called immediately before a container is terminated due to an API request or management event such as liveness/startup probe failure, preemption, resource contention, etc. The handler is not called if the container crashes or exits. */
  preStop?: LifecycleHandler;
  /** StopSignal defines which signal will be sent to a container when it is being stopped. */
  stopSignal?:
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
export const Lifecycle = object<Lifecycle>({
  postStart: LifecycleHandler.optional(),
  preStop: LifecycleHandler.optional(),
  stopSignal: z
    .enum([
      "SIGABRT",
      "SIGALRM",
      "SIGBUS",
      "SIGCHLD",
      "SIGCLD",
      "SIGCONT",
      "SIGFPE",
      "SIGHUP",
      "SIGILL",
      "SIGINT",
      "SIGIO",
      "SIGIOT",
      "SIGKILL",
      "SIGPIPE",
      "SIGPOLL",
      "SIGPROF",
      "SIGPWR",
      "SIGQUIT",
      "SIGRTMAX",
      "SIGRTMAX-1",
      "SIGRTMAX-10",
      "SIGRTMAX-11",
      "SIGRTMAX-12",
      "SIGRTMAX-13",
      "SIGRTMAX-14",
      "SIGRTMAX-2",
      "SIGRTMAX-3",
      "SIGRTMAX-4",
      "SIGRTMAX-5",
      "SIGRTMAX-6",
      "SIGRTMAX-7",
      "SIGRTMAX-8",
      "SIGRTMAX-9",
      "SIGRTMIN",
      "SIGRTMIN+1",
      "SIGRTMIN+10",
      "SIGRTMIN+11",
      "SIGRTMIN+12",
      "SIGRTMIN+13",
      "SIGRTMIN+14",
      "SIGRTMIN+15",
      "SIGRTMIN+2",
      "SIGRTMIN+3",
      "SIGRTMIN+4",
      "SIGRTMIN+5",
      "SIGRTMIN+6",
      "SIGRTMIN+7",
      "SIGRTMIN+8",
      "SIGRTMIN+9",
      "SIGSEGV",
      "SIGSTKFLT",
      "SIGSTOP",
      "SIGSYS",
      "SIGTERM",
      "SIGTRAP",
      "SIGTSTP",
      "SIGTTIN",
      "SIGTTOU",
      "SIGURG",
      "SIGUSR1",
      "SIGUSR2",
      "SIGVTALRM",
      "SIGWINCH",
      "SIGXCPU",
      "SIGXFSZ",
    ])
    .optional(),
});

/** GRPCAction specifies an action involving a GRPC service. */
export type GRPCAction = {
  /** Port number of the gRPC service. */
  port: number;
  /** Service is the name of the service to place in the gRPC HealthCheckRequest (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md). */
  service?: string;
};
export const GRPCAction = object<GRPCAction>({ port: int32, service: string.optional() });

/** Probe describes a health check to be performed against a container to determine whether it is alive or ready to receive traffic. */
export type Probe = {
  /** Exec specifies a command to execute in the container. */
  exec?: ExecAction;
  /** Minimum consecutive failures for the probe to be considered failed after having succeeded. */
  failureThreshold?: number;
  /** GRPC specifies a GRPC HealthCheckRequest. */
  grpc?: GRPCAction;
  /** HTTPGet specifies an HTTP GET request to perform. */
  httpGet?: HTTPGetAction;
  /** Number of seconds after the container has started before liveness probes are initiated. */
  initialDelaySeconds?: number;
  /** How often (in seconds) to perform the probe. */
  periodSeconds?: number;
  /** Minimum consecutive successes for the probe to be considered successful after having failed. */
  successThreshold?: number;
  /** TCPSocket specifies a connection to a TCP port. */
  tcpSocket?: TCPSocketAction;
  /** Optional duration in seconds the pod needs to terminate gracefully upon probe failure. */
  terminationGracePeriodSeconds?: number;
  /** Number of seconds after which the probe times out. */
  timeoutSeconds?: number;
};
export const Probe = object<Probe>({
  exec: ExecAction.optional(),
  failureThreshold: int32.optional(),
  grpc: GRPCAction.optional(),
  httpGet: HTTPGetAction.optional(),
  initialDelaySeconds: int32.optional(),
  periodSeconds: int32.optional(),
  successThreshold: int32.optional(),
  tcpSocket: TCPSocketAction.optional(),
  terminationGracePeriodSeconds: int64.optional(),
  timeoutSeconds: int32.optional(),
});

/** ContainerPort represents a network port in a single container. */
export type ContainerPort = {
  /** Number of port to expose on the pod's IP address. */
  containerPort: number;
  /** What host IP to bind the external port to. */
  hostIP?: string;
  /** Number of port to expose on the host. */
  hostPort?: number;
  /** If specified, this must be an IANA_SVC_NAME and unique within the pod. */
  name?: string;
  /** Protocol for port. */
  protocol?: "SCTP" | "TCP" | "UDP";
};
export const ContainerPort = object<ContainerPort, "protocol">({
  containerPort: int32,
  hostIP: string.optional(),
  hostPort: int32.optional(),
  name: string.optional(),
  protocol: z.enum(["SCTP", "TCP", "UDP"]).default("TCP"),
});

/** ContainerResizePolicy represents resource resize policy for the container. */
export type ContainerResizePolicy = {
  /** Name of the resource to which this resource resize policy applies. */
  resourceName: string;
  /** Restart policy to apply when specified resource is resized. */
  restartPolicy: string;
};
export const ContainerResizePolicy = object<ContainerResizePolicy>({
  resourceName: string,
  restartPolicy: string,
});

/** ResourceClaim references one entry in PodSpec.ResourceClaims. */
export type ResourceClaim = {
  /** Name must match the name of one entry in pod.spec.resourceClaims of the Pod where this field is used. */
  name: string;
  /** Request is the name chosen for a request in the referenced claim. */
  request?: string;
};
export const ResourceClaim = object<ResourceClaim>({ name: string, request: string.optional() });

/** ResourceRequirements describes the compute resource requirements. */
export type ResourceRequirements = {
  /** Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container. */
  claims?: ResourceClaim[];
  /** Limits describes the maximum amount of compute resources allowed. */
  limits?: Record<string, string | number>;
  /** Requests describes the minimum amount of compute resources required. */
  requests?: Record<string, string | number>;
};
export const ResourceRequirements = object<ResourceRequirements>({
  claims: z.array(ResourceClaim).check(k8s.keyedBy("name")).optional(),
  limits: z.record(string, quantity).optional(),
  requests: z.record(string, quantity).optional(),
});

/** ContainerRestartRuleOnExitCodes describes the condition for handling an exited container based on its exit codes. */
export type ContainerRestartRuleOnExitCodes = {
  /** Represents the relationship between the container exit code(s) and the specified values. */
  operator: string;
  /** Specifies the set of values to check for container exit codes. */
  values?: number[];
};
export const ContainerRestartRuleOnExitCodes = object<ContainerRestartRuleOnExitCodes>({
  operator: string,
  values: z.array(int32).check(k8s.unique()).optional(),
});

/** ContainerRestartRule describes how a container exit is handled. */
export type ContainerRestartRule = {
  /** Specifies the action taken on a container exit if the requirements are satisfied. */
  action: string;
  /** Represents the exit codes to check on container exits. */
  exitCodes?: ContainerRestartRuleOnExitCodes;
};
export const ContainerRestartRule = object<ContainerRestartRule>({
  action: string,
  exitCodes: ContainerRestartRuleOnExitCodes.optional(),
});

/** AppArmorProfile defines a pod or container's AppArmor settings. */
export type AppArmorProfile = {
  /** localhostProfile indicates a profile loaded on the node that should be used. */
  localhostProfile?: string;
  /** type indicates which kind of AppArmor profile will be applied. */
  type: "Localhost" | "RuntimeDefault" | "Unconfined";
};
export const AppArmorProfile = object<AppArmorProfile>({
  localhostProfile: string.optional(),
  type: z.enum(["Localhost", "RuntimeDefault", "Unconfined"]),
});

/** Adds and removes POSIX capabilities from running containers. */
export type Capabilities = {
  /** Added capabilities. */
  add?: string[];
  /** Removed capabilities. */
  drop?: string[];
};
export const Capabilities = object<Capabilities>({
  add: z.array(string).optional(),
  drop: z.array(string).optional(),
});

/** SELinuxOptions are the labels to be applied to the container. */
export type SELinuxOptions = {
  /** Level is SELinux level label that applies to the container. */
  level?: string;
  /** Role is a SELinux role label that applies to the container. */
  role?: string;
  /** Type is a SELinux type label that applies to the container. */
  type?: string;
  /** User is a SELinux user label that applies to the container. */
  user?: string;
};
export const SELinuxOptions = object<SELinuxOptions>({
  level: string.optional(),
  role: string.optional(),
  type: string.optional(),
  user: string.optional(),
});

/** SeccompProfile defines a pod/container's seccomp profile settings. */
export type SeccompProfile = {
  /** localhostProfile indicates a profile defined in a file on the node should be used. */
  localhostProfile?: string;
  /** type indicates which kind of seccomp profile will be applied. */
  type: "Localhost" | "RuntimeDefault" | "Unconfined";
};
export const SeccompProfile = object<SeccompProfile>({
  localhostProfile: string.optional(),
  type: z.enum(["Localhost", "RuntimeDefault", "Unconfined"]),
});

/** WindowsSecurityContextOptions contain Windows-specific options and credentials. */
export type WindowsSecurityContextOptions = {
  /** GMSACredentialSpec is where the GMSA admission webhook (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named by the GMSACredentialSpecName field. */
  gmsaCredentialSpec?: string;
  /** GMSACredentialSpecName is the name of the GMSA credential spec to use. */
  gmsaCredentialSpecName?: string;
  /** HostProcess determines if a container should be run as a 'Host Process' container. */
  hostProcess?: boolean;
  /** The UserName in Windows to run the entrypoint of the container process. */
  runAsUserName?: string;
};
export const WindowsSecurityContextOptions = object<WindowsSecurityContextOptions>({
  gmsaCredentialSpec: string.optional(),
  gmsaCredentialSpecName: string.optional(),
  hostProcess: boolean.optional(),
  runAsUserName: string.optional(),
});

/** SecurityContext holds security configuration that will be applied to a container. */
export type SecurityContext = {
  /** AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. */
  allowPrivilegeEscalation?: boolean;
  /** appArmorProfile is the AppArmor options to use by this container. */
  appArmorProfile?: AppArmorProfile;
  /** The capabilities to add/drop when running containers. */
  capabilities?: Capabilities;
  /** Run container in privileged mode. */
  privileged?: boolean;
  /** procMount denotes the type of proc mount to use for the containers. */
  procMount?: "Default" | "Unmasked";
  /** Whether this container has a read-only root filesystem. */
  readOnlyRootFilesystem?: boolean;
  /** The GID to run the entrypoint of the container process. */
  runAsGroup?: number;
  /** Indicates that the container must run as a non-root user. */
  runAsNonRoot?: boolean;
  /** The UID to run the entrypoint of the container process. */
  runAsUser?: number;
  /** The SELinux context to be applied to the container. */
  seLinuxOptions?: SELinuxOptions;
  /** The seccomp options to use by this container. */
  seccompProfile?: SeccompProfile;
  /** The Windows specific settings applied to all containers. */
  windowsOptions?: WindowsSecurityContextOptions;
};
export const SecurityContext = object<SecurityContext>({
  allowPrivilegeEscalation: boolean.optional(),
  appArmorProfile: AppArmorProfile.optional(),
  capabilities: Capabilities.optional(),
  privileged: boolean.optional(),
  procMount: z.enum(["Default", "Unmasked"]).optional(),
  readOnlyRootFilesystem: boolean.optional(),
  runAsGroup: int64.optional(),
  runAsNonRoot: boolean.optional(),
  runAsUser: int64.optional(),
  seLinuxOptions: SELinuxOptions.optional(),
  seccompProfile: SeccompProfile.optional(),
  windowsOptions: WindowsSecurityContextOptions.optional(),
});

/** volumeDevice describes a mapping of a raw block device within a container. */
export type VolumeDevice = {
  /** devicePath is the path inside of the container that the device will be mapped to. */
  devicePath: string;
  /** name must match the name of a persistentVolumeClaim in the pod. */
  name: string;
};
export const VolumeDevice = object<VolumeDevice>({ devicePath: string, name: string });

/** VolumeMount describes a mounting of a Volume within a container. */
export type VolumeMount = {
  /** Path within the container at which the volume should be mounted. */
  mountPath: string;
  /** mountPropagation determines how mounts are propagated from the host to container and the other way around. */
  mountPropagation?: "Bidirectional" | "HostToContainer" | "None";
  /** This must match the Name of a Volume. */
  name: string;
  /** Mounted read-only if true, read-write otherwise (false or unspecified). */
  readOnly?: boolean;
  /** RecursiveReadOnly specifies whether read-only mounts should be handled recursively. */
  recursiveReadOnly?: string;
  /** Path within the volume from which the container's volume should be mounted. */
  subPath?: string;
  /** Expanded path within the volume from which the container's volume should be mounted. */
  subPathExpr?: string;
};
export const VolumeMount = object<VolumeMount>({
  mountPath: string,
  mountPropagation: z.enum(["Bidirectional", "HostToContainer", "None"]).optional(),
  name: string,
  readOnly: boolean.optional(),
  recursiveReadOnly: string.optional(),
  subPath: string.optional(),
  subPathExpr: string.optional(),
});

/** A single application container that you want to run within a pod. */
export type Container = {
  /** Arguments to the entrypoint. */
  args?: string[];
  /** Entrypoint array. */
  command?: string[];
  /** List of environment variables to set in the container. */
  env?: EnvVar[];
  /** List of sources to populate environment variables in the container. */
  envFrom?: EnvFromSource[];
  /** Container image name. */
  image?: string;
  /** Image pull policy. */
  imagePullPolicy?: "Always" | "IfNotPresent" | "Never";
  /** Actions that the management system should take in response to container lifecycle events. */
  lifecycle?: Lifecycle;
  /** Periodic probe of container liveness. */
  livenessProbe?: Probe;
  /** Name of the container specified as a DNS_LABEL. */
  name: string;
  /** List of ports to expose from the container. */
  ports?: ContainerPort[];
  /** Periodic probe of container service readiness. */
  readinessProbe?: Probe;
  /** Resources resize policy for the container. */
  resizePolicy?: ContainerResizePolicy[];
  /** Compute Resources required by this container. */
  resources?: ResourceRequirements;
  /** RestartPolicy defines the restart behavior of individual containers in a pod. */
  restartPolicy?: string;
  /** Represents a list of rules to be checked to determine if the container should be restarted on exit. */
  restartPolicyRules?: ContainerRestartRule[];
  /** SecurityContext defines the security options the container should be run with. */
  securityContext?: SecurityContext;
  /** StartupProbe indicates that the Pod has successfully initialized. */
  startupProbe?: Probe;
  /** Whether this container should allocate a buffer for stdin in the container runtime. */
  stdin?: boolean;
  /** Whether the container runtime should close the stdin channel after it has been opened by a single attach. */
  stdinOnce?: boolean;
  /** Optional: Path at which the file to which the container's termination message will be written is mounted into the container's filesystem. */
  terminationMessagePath?: string;
  /** Indicate how the termination message should be populated. */
  terminationMessagePolicy?: "FallbackToLogsOnError" | "File";
  /** Whether this container should allocate a TTY for itself, also requires 'stdin' to be true. */
  tty?: boolean;
  /** volumeDevices is the list of block devices to be used by the container. */
  volumeDevices?: VolumeDevice[];
  /** Pod volumes to mount into the container's filesystem. */
  volumeMounts?: VolumeMount[];
  /** Container's working directory. */
  workingDir?: string;
};
export const Container = object<Container>({
  args: z.array(string).optional(),
  command: z.array(string).optional(),
  env: z.array(EnvVar).check(k8s.keyedBy("name")).optional(),
  envFrom: z.array(EnvFromSource).optional(),
  image: string.optional(),
  imagePullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).optional(),
  lifecycle: Lifecycle.optional(),
  livenessProbe: Probe.optional(),
  name: string,
  ports: z.array(ContainerPort).check(k8s.keyedBy("containerPort", "protocol")).optional(),
  readinessProbe: Probe.optional(),
  resizePolicy: z.array(ContainerResizePolicy).optional(),
  resources: ResourceRequirements.optional(),
  restartPolicy: string.optional(),
  restartPolicyRules: z.array(ContainerRestartRule).optional(),
  securityContext: SecurityContext.optional(),
  startupProbe: Probe.optional(),
  stdin: boolean.optional(),
  stdinOnce: boolean.optional(),
  terminationMessagePath: string.optional(),
  terminationMessagePolicy: z.enum(["FallbackToLogsOnError", "File"]).optional(),
  tty: boolean.optional(),
  volumeDevices: z.array(VolumeDevice).check(k8s.keyedBy("devicePath")).optional(),
  volumeMounts: z.array(VolumeMount).check(k8s.keyedBy("mountPath")).optional(),
  workingDir: string.optional(),
});

/** PodDNSConfigOption defines DNS resolver options of a pod. */
export type PodDNSConfigOption = {
  /** Name is this DNS resolver option's name. */
  name?: string;
  /** Value is this DNS resolver option's value. */
  value?: string;
};
export const PodDNSConfigOption = object<PodDNSConfigOption>({
  name: string.optional(),
  value: string.optional(),
});

/** PodDNSConfig defines the DNS parameters of a pod in addition to those generated from DNSPolicy. */
export type PodDNSConfig = {
  /** A list of DNS name server IP addresses. */
  nameservers?: string[];
  /** A list of DNS resolver options. */
  options?: PodDNSConfigOption[];
  /** A list of DNS search domains for host-name lookup. */
  searches?: string[];
};
export const PodDNSConfig = object<PodDNSConfig>({
  nameservers: z.array(string).optional(),
  options: z.array(PodDNSConfigOption).optional(),
  searches: z.array(string).optional(),
});

/** An EphemeralContainer is a temporary container that you may add to an existing Pod for user-initiated activities such as debugging. */
export type EphemeralContainer = {
  /** Arguments to the entrypoint. */
  args?: string[];
  /** Entrypoint array. */
  command?: string[];
  /** List of environment variables to set in the container. */
  env?: EnvVar[];
  /** List of sources to populate environment variables in the container. */
  envFrom?: EnvFromSource[];
  /** Container image name. */
  image?: string;
  /** Image pull policy. */
  imagePullPolicy?: "Always" | "IfNotPresent" | "Never";
  /** Lifecycle is not allowed for ephemeral containers. */
  lifecycle?: Lifecycle;
  /** Probes are not allowed for ephemeral containers. */
  livenessProbe?: Probe;
  /** Name of the ephemeral container specified as a DNS_LABEL. */
  name: string;
  /** Ports are not allowed for ephemeral containers. */
  ports?: ContainerPort[];
  /** Probes are not allowed for ephemeral containers. */
  readinessProbe?: Probe;
  /** Resources resize policy for the container. */
  resizePolicy?: ContainerResizePolicy[];
  /** Resources are not allowed for ephemeral containers. */
  resources?: ResourceRequirements;
  /** Restart policy for the container to manage the restart behavior of each container within a pod. */
  restartPolicy?: string;
  /** Represents a list of rules to be checked to determine if the container should be restarted on exit. */
  restartPolicyRules?: ContainerRestartRule[];
  /** Optional: SecurityContext defines the security options the ephemeral container should be run with. */
  securityContext?: SecurityContext;
  /** Probes are not allowed for ephemeral containers. */
  startupProbe?: Probe;
  /** Whether this container should allocate a buffer for stdin in the container runtime. */
  stdin?: boolean;
  /** Whether the container runtime should close the stdin channel after it has been opened by a single attach. */
  stdinOnce?: boolean;
  /** If set, the name of the container from PodSpec that this ephemeral container targets. */
  targetContainerName?: string;
  /** Optional: Path at which the file to which the container's termination message will be written is mounted into the container's filesystem. */
  terminationMessagePath?: string;
  /** Indicate how the termination message should be populated. */
  terminationMessagePolicy?: "FallbackToLogsOnError" | "File";
  /** Whether this container should allocate a TTY for itself, also requires 'stdin' to be true. */
  tty?: boolean;
  /** volumeDevices is the list of block devices to be used by the container. */
  volumeDevices?: VolumeDevice[];
  /** Pod volumes to mount into the container's filesystem. */
  volumeMounts?: VolumeMount[];
  /** Container's working directory. */
  workingDir?: string;
};
export const EphemeralContainer = object<EphemeralContainer>({
  args: z.array(string).optional(),
  command: z.array(string).optional(),
  env: z.array(EnvVar).check(k8s.keyedBy("name")).optional(),
  envFrom: z.array(EnvFromSource).optional(),
  image: string.optional(),
  imagePullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).optional(),
  lifecycle: Lifecycle.optional(),
  livenessProbe: Probe.optional(),
  name: string,
  ports: z.array(ContainerPort).check(k8s.keyedBy("containerPort", "protocol")).optional(),
  readinessProbe: Probe.optional(),
  resizePolicy: z.array(ContainerResizePolicy).optional(),
  resources: ResourceRequirements.optional(),
  restartPolicy: string.optional(),
  restartPolicyRules: z.array(ContainerRestartRule).optional(),
  securityContext: SecurityContext.optional(),
  startupProbe: Probe.optional(),
  stdin: boolean.optional(),
  stdinOnce: boolean.optional(),
  targetContainerName: string.optional(),
  terminationMessagePath: string.optional(),
  terminationMessagePolicy: z.enum(["FallbackToLogsOnError", "File"]).optional(),
  tty: boolean.optional(),
  volumeDevices: z.array(VolumeDevice).check(k8s.keyedBy("devicePath")).optional(),
  volumeMounts: z.array(VolumeMount).check(k8s.keyedBy("mountPath")).optional(),
  workingDir: string.optional(),
});

/** HostAlias holds the mapping between IP and hostnames that will be injected as an entry in the pod's hosts file. */
export type HostAlias = {
  /** Hostnames for the above IP address. */
  hostnames?: string[];
  /** IP address of the host file entry. */
  ip: string;
};
export const HostAlias = object<HostAlias>({ hostnames: z.array(string).optional(), ip: string });

/** LocalObjectReference contains enough information to let you locate the referenced object inside the same namespace. */
export type LocalObjectReference = {
  /** Name of the referent. */
  name?: string;
};
export const LocalObjectReference = atomicObject<LocalObjectReference>({ name: string.optional() });

/** PodOS defines the OS parameters of a pod. */
export type PodOS = {
  /** Name is the name of the operating system. */
  name: string;
};
export const PodOS = object<PodOS>({ name: string });

/** PodReadinessGate contains the reference to a pod condition. */
export type PodReadinessGate = {
  /** ConditionType refers to a condition in the pod's condition list with matching type. */
  conditionType: string;
};
export const PodReadinessGate = object<PodReadinessGate>({ conditionType: string });

/** PodResourceClaim references exactly one ResourceClaim, either directly or by naming a ResourceClaimTemplate which is then turned into a ResourceClaim for the pod. */
export type PodResourceClaim = {
  /** Name uniquely identifies this resource claim inside the pod. */
  name: string;
  /** ResourceClaimName is the name of a ResourceClaim object in the same namespace as this pod. */
  resourceClaimName?: string;
  /** ResourceClaimTemplateName is the name of a ResourceClaimTemplate object in the same namespace as this pod. */
  resourceClaimTemplateName?: string;
};
export const PodResourceClaim = object<PodResourceClaim>({
  name: string,
  resourceClaimName: string.optional(),
  resourceClaimTemplateName: string.optional(),
});

/** PodSchedulingGate is associated to a Pod to guard its scheduling. */
export type PodSchedulingGate = {
  /** Name of the scheduling gate. */
  name: string;
};
export const PodSchedulingGate = object<PodSchedulingGate>({ name: string });

/** Sysctl defines a kernel parameter to be set. */
export type Sysctl = {
  /** Name of a property to set. */
  name: string;
  /** Value of a property to set. */
  value: string;
};
export const Sysctl = object<Sysctl>({ name: string, value: string });

/** PodSecurityContext holds pod-level security attributes and common container settings. */
export type PodSecurityContext = {
  /** appArmorProfile is the AppArmor options to use by the containers in this pod. */
  appArmorProfile?: AppArmorProfile;
  /** A special supplemental group that applies to all containers in a pod. */
  fsGroup?: number;
  /** fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. */
  fsGroupChangePolicy?: "Always" | "OnRootMismatch";
  /** The GID to run the entrypoint of the container process. */
  runAsGroup?: number;
  /** Indicates that the container must run as a non-root user. */
  runAsNonRoot?: boolean;
  /** The UID to run the entrypoint of the container process. */
  runAsUser?: number;
  /** seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. */
  seLinuxChangePolicy?: string;
  /** The SELinux context to be applied to all containers. */
  seLinuxOptions?: SELinuxOptions;
  /** The seccomp options to use by the containers in this pod. */
  seccompProfile?: SeccompProfile;
  /** A list of groups applied to the first process run in each container, in addition to the container's primary GID and fsGroup (if specified). */
  supplementalGroups?: number[];
  /** Defines how supplemental groups of the first container processes are calculated. */
  supplementalGroupsPolicy?: "Merge" | "Strict";
  /** Sysctls hold a list of namespaced sysctls used for the pod. */
  sysctls?: Sysctl[];
  /** The Windows specific settings applied to all containers. */
  windowsOptions?: WindowsSecurityContextOptions;
};
export const PodSecurityContext = object<PodSecurityContext>({
  appArmorProfile: AppArmorProfile.optional(),
  fsGroup: int64.optional(),
  fsGroupChangePolicy: z.enum(["Always", "OnRootMismatch"]).optional(),
  runAsGroup: int64.optional(),
  runAsNonRoot: boolean.optional(),
  runAsUser: int64.optional(),
  seLinuxChangePolicy: string.optional(),
  seLinuxOptions: SELinuxOptions.optional(),
  seccompProfile: SeccompProfile.optional(),
  supplementalGroups: z.array(int64).optional(),
  supplementalGroupsPolicy: z.enum(["Merge", "Strict"]).optional(),
  sysctls: z.array(Sysctl).optional(),
  windowsOptions: WindowsSecurityContextOptions.optional(),
});

/** The pod this Toleration is attached to tolerates any taint that matches the triple <key,value,effect> using the matching operator <operator>. */
export type Toleration = {
  /** Effect indicates the taint effect to match. */
  effect?: "" | "NoExecute" | "NoSchedule" | "PreferNoSchedule";
  /** Key is the taint key that the toleration applies to. */
  key?: string;
  /** Operator represents a key's relationship to the value. */
  operator?: "" | "Equal" | "Exists";
  /** TolerationSeconds represents the period of time the toleration (which must be of effect NoExecute, otherwise this field is ignored) tolerates the taint. */
  tolerationSeconds?: number;
  /** Value is the taint value the toleration matches to. */
  value?: string;
};
export const Toleration = object<Toleration>({
  effect: z.enum(["", "NoExecute", "NoSchedule", "PreferNoSchedule"]).optional(),
  key: string.optional(),
  operator: z.enum(["", "Equal", "Exists"]).optional(),
  tolerationSeconds: int64.optional(),
  value: string.optional(),
});

/** TopologySpreadConstraint specifies how to spread matching pods among the given topology. */
export type TopologySpreadConstraint = {
  /** LabelSelector is used to find matching pods. */
  labelSelector?: LabelSelector;
  /** MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. */
  matchLabelKeys?: string[];
  /** MaxSkew describes the degree to which pods may be unevenly distributed. */
  maxSkew: number;
  /** MinDomains indicates a minimum number of eligible domains. */
  minDomains?: number;
  /** NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. */
  nodeAffinityPolicy?: "Honor" | "Ignore";
  /** NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. */
  nodeTaintsPolicy?: "Honor" | "Ignore";
  /** TopologyKey is the key of node labels. */
  topologyKey: string;
  /** WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. */
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
};
export const TopologySpreadConstraint = object<TopologySpreadConstraint>({
  labelSelector: LabelSelector.optional(),
  matchLabelKeys: z.array(string).optional(),
  maxSkew: int32,
  minDomains: int32.optional(),
  nodeAffinityPolicy: z.enum(["Honor", "Ignore"]).optional(),
  nodeTaintsPolicy: z.enum(["Honor", "Ignore"]).optional(),
  topologyKey: string,
  whenUnsatisfiable: z.enum(["DoNotSchedule", "ScheduleAnyway"]),
});

/** Represents a Persistent Disk resource in AWS. */
export type AWSElasticBlockStoreVolumeSource = {
  /** fsType is the filesystem type of the volume that you want to mount. */
  fsType?: string;
  /** partition is the partition in the volume that you want to mount. */
  partition?: number;
  /** readOnly value true will force the readOnly setting in VolumeMounts. */
  readOnly?: boolean;
  /** volumeID is unique ID of the persistent disk resource in AWS (Amazon EBS volume). */
  volumeID: string;
};
export const AWSElasticBlockStoreVolumeSource = object<AWSElasticBlockStoreVolumeSource>({
  fsType: string.optional(),
  partition: int32.optional(),
  readOnly: boolean.optional(),
  volumeID: string,
});

/** AzureDisk represents an Azure Data Disk mount on the host and bind mount to the pod. */
export type AzureDiskVolumeSource = {
  /** cachingMode is the Host Caching mode: None, Read Only, Read Write. */
  cachingMode?: "None" | "ReadOnly" | "ReadWrite";
  /** diskName is the Name of the data disk in the blob storage. */
  diskName: string;
  /** diskURI is the URI of data disk in the blob storage. */
  diskURI: string;
  /** fsType is Filesystem type to mount. */
  fsType?: string;
  /** kind expected values are Shared: multiple blob disks per storage account  Dedicated: single blob disk per storage account  Managed: azure managed data disk (only in managed availability set). */
  kind?: "Dedicated" | "Managed" | "Shared";
  /** readOnly Defaults to false (read/write). */
  readOnly?: boolean;
};
export const AzureDiskVolumeSource = object<AzureDiskVolumeSource>({
  cachingMode: z.enum(["None", "ReadOnly", "ReadWrite"]).optional(),
  diskName: string,
  diskURI: string,
  fsType: string.optional(),
  kind: z.enum(["Dedicated", "Managed", "Shared"]).optional(),
  readOnly: boolean.optional(),
});

/** AzureFile represents an Azure File Service mount on the host and bind mount to the pod. */
export type AzureFileVolumeSource = {
  /** readOnly defaults to false (read/write). */
  readOnly?: boolean;
  /** secretName is the  name of secret that contains Azure Storage Account Name and Key. */
  secretName: string;
  /** shareName is the azure share Name. */
  shareName: string;
};
export const AzureFileVolumeSource = object<AzureFileVolumeSource>({
  readOnly: boolean.optional(),
  secretName: string,
  shareName: string,
});

/** Represents a Ceph Filesystem mount that lasts the lifetime of a pod Cephfs volumes do not support ownership management or SELinux relabeling. */
export type CephFSVolumeSource = {
  /** monitors is Required: Monitors is a collection of Ceph monitors More info: https://examples.k8s.io/volumes/cephfs/README.md#how-to-use-it. */
  monitors: string[];
  /** path is Optional: Used as the mounted root, rather than the full Ceph tree, default is /. */
  path?: string;
  /** readOnly is Optional: Defaults to false (read/write). */
  readOnly?: boolean;
  /** secretFile is Optional: SecretFile is the path to key ring for User, default is /etc/ceph/user.secret More info: https://examples.k8s.io/volumes/cephfs/README.md#how-to-use-it. */
  secretFile?: string;
  /** secretRef is Optional: SecretRef is reference to the authentication secret for User, default is empty. */
  secretRef?: LocalObjectReference;
  /** user is optional: User is the rados user name, default is admin More info: https://examples.k8s.io/volumes/cephfs/README.md#how-to-use-it. */
  user?: string;
};
export const CephFSVolumeSource = object<CephFSVolumeSource>({
  monitors: z.array(string),
  path: string.optional(),
  readOnly: boolean.optional(),
  secretFile: string.optional(),
  secretRef: LocalObjectReference.optional(),
  user: string.optional(),
});

/** Represents a cinder volume resource in Openstack. */
export type CinderVolumeSource = {
  /** fsType is the filesystem type to mount. */
  fsType?: string;
  /** readOnly defaults to false (read/write). */
  readOnly?: boolean;
  /** secretRef is optional: points to a secret object containing parameters used to connect to OpenStack. */
  secretRef?: LocalObjectReference;
  /** volumeID used to identify the volume in cinder. */
  volumeID: string;
};
export const CinderVolumeSource = object<CinderVolumeSource>({
  fsType: string.optional(),
  readOnly: boolean.optional(),
  secretRef: LocalObjectReference.optional(),
  volumeID: string,
});

/** Maps a string key to a path within a volume. */
export type KeyToPath = {
  /** key is the key to project. */
  key: string;
  /** mode is Optional: mode bits used to set permissions on this file. */
  mode?: number;
  /** path is the relative path of the file to map the key to. */
  path: string;
};
export const KeyToPath = object<KeyToPath>({ key: string, mode: int32.optional(), path: string });

/** Adapts a ConfigMap into a volume. */
export type ConfigMapVolumeSource = {
  /** defaultMode is optional: mode bits used to set permissions on created files by default. */
  defaultMode?: number;
  /** items if unspecified, each key-value pair in the Data field of the referenced ConfigMap will be projected into the volume as a file whose name is the key and content is the value. */
  items?: KeyToPath[];
  /** Name of the referent. */
  name?: string;
  /** optional specify whether the ConfigMap or its keys must be defined. */
  optional?: boolean;
};
export const ConfigMapVolumeSource = object<ConfigMapVolumeSource>({
  defaultMode: int32.optional(),
  items: z.array(KeyToPath).optional(),
  name: string.optional(),
  optional: boolean.optional(),
});

/** Represents a source location of a volume to mount, managed by an external CSI driver. */
export type CSIVolumeSource = {
  /** driver is the name of the CSI driver that handles this volume. */
  driver: string;
  /** fsType to mount. */
  fsType?: string;
  /** nodePublishSecretRef is a reference to the secret object containing sensitive information to pass to the CSI driver to complete the CSI NodePublishVolume and NodeUnpublishVolume calls. */
  nodePublishSecretRef?: LocalObjectReference;
  /** readOnly specifies a read-only configuration for the volume. */
  readOnly?: boolean;
  /** volumeAttributes stores driver-specific properties that are passed to the CSI driver. */
  volumeAttributes?: Record<string, string>;
};
export const CSIVolumeSource = object<CSIVolumeSource>({
  driver: string,
  fsType: string.optional(),
  nodePublishSecretRef: LocalObjectReference.optional(),
  readOnly: boolean.optional(),
  volumeAttributes: z.record(string, string).optional(),
});

/** DownwardAPIVolumeFile represents information to create the file containing the pod field. */
export type DownwardAPIVolumeFile = {
  /** Required: Selects a field of the pod: only annotations, labels, name, namespace and uid are supported. */
  fieldRef?: ObjectFieldSelector;
  /** Optional: mode bits used to set permissions on this file, must be an octal value between 0000 and 0777 or a decimal value between 0 and 511. */
  mode?: number;
  /** Required: Path is  the relative path name of the file to be created. */
  path: string;
  /** Selects a resource of the container: only resources limits and requests (limits.cpu, limits.memory, requests.cpu and requests.memory) are currently supported. */
  resourceFieldRef?: ResourceFieldSelector;
};
export const DownwardAPIVolumeFile = object<DownwardAPIVolumeFile>({
  fieldRef: ObjectFieldSelector.optional(),
  mode: int32.optional(),
  path: string,
  resourceFieldRef: ResourceFieldSelector.optional(),
});

/** DownwardAPIVolumeSource represents a volume containing downward API info. */
export type DownwardAPIVolumeSource = {
  /** Optional: mode bits to use on created files by default. */
  defaultMode?: number;
  /** Items is a list of downward API volume file. */
  items?: DownwardAPIVolumeFile[];
};
export const DownwardAPIVolumeSource = object<DownwardAPIVolumeSource>({
  defaultMode: int32.optional(),
  items: z.array(DownwardAPIVolumeFile).optional(),
});

/** Represents an empty directory for a pod. */
export type EmptyDirVolumeSource = {
  /** medium represents what type of storage medium should back this directory. */
  medium?: string;
  /** sizeLimit is the total amount of local storage required for this EmptyDir volume. */
  sizeLimit?: string | number;
};
export const EmptyDirVolumeSource = object<EmptyDirVolumeSource>({
  medium: string.optional(),
  sizeLimit: quantity.optional(),
});

/** TypedLocalObjectReference contains enough information to let you locate the typed referenced object inside the same namespace. */
export type TypedLocalObjectReference = {
  /** APIGroup is the group for the resource being referenced. */
  apiGroup?: string;
  /** Kind is the type of resource being referenced. */
  kind: string;
  /** Name is the name of resource being referenced. */
  name: string;
};
export const TypedLocalObjectReference = atomicObject<TypedLocalObjectReference>({
  apiGroup: optionalOrNull(string),
  kind: string,
  name: string,
});

/** TypedObjectReference contains enough information to let you locate the typed referenced object. */
export type TypedObjectReference = {
  /** APIGroup is the group for the resource being referenced. */
  apiGroup?: string;
  /** Kind is the type of resource being referenced. */
  kind: string;
  /** Name is the name of resource being referenced. */
  name: string;
  /** Namespace is the namespace of resource being referenced Note that when a namespace is specified, a gateway.networking.k8s.io/ReferenceGrant object is required in the referent namespace to allow that namespace's owner to accept the reference. */
  namespace?: string;
};
export const TypedObjectReference = object<TypedObjectReference>({
  apiGroup: optionalOrNull(string),
  kind: string,
  name: string,
  namespace: string.optional(),
});

/** VolumeResourceRequirements describes the storage resource requirements for a volume. */
export type VolumeResourceRequirements = {
  /** Limits describes the maximum amount of compute resources allowed. */
  limits?: Record<string, string | number>;
  /** Requests describes the minimum amount of compute resources required. */
  requests?: Record<string, string | number>;
};
export const VolumeResourceRequirements = object<VolumeResourceRequirements>({
  limits: z.record(string, quantity).optional(),
  requests: z.record(string, quantity).optional(),
});

/** PersistentVolumeClaimSpec describes the common attributes of storage devices and allows a Source for provider-specific attributes. */
export type PersistentVolumeClaimSpec = {
  /** accessModes contains the desired access modes the volume should have. */
  accessModes?: ("ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod")[];
  /** dataSource field can be used to specify either: * An existing VolumeSnapshot object (snapshot.storage.k8s.io/VolumeSnapshot) * An existing PVC (PersistentVolumeClaim) If the provisioner or an external controller can support the specified data source, it will create a new volume based on the contents of the specified data source. */
  dataSource?: TypedLocalObjectReference;
  /** dataSourceRef specifies the object from which to populate the volume with data, if a non-empty volume is desired. */
  dataSourceRef?: TypedObjectReference;
  /** resources represents the minimum resources the volume should have. */
  resources?: VolumeResourceRequirements;
  /** selector is a label query over volumes to consider for binding. */
  selector?: LabelSelector;
  /** storageClassName is the name of the StorageClass required by the claim. */
  storageClassName?: string;
  /** volumeAttributesClassName may be used to set the VolumeAttributesClass used by this claim. */
  volumeAttributesClassName?: string;
  /** volumeMode defines what type of volume is required by the claim. */
  volumeMode?: "Block" | "Filesystem";
  /** volumeName is the binding reference to the PersistentVolume backing this claim. */
  volumeName?: string;
};
export const PersistentVolumeClaimSpec = object<PersistentVolumeClaimSpec>({
  accessModes: z
    .array(z.enum(["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"]))
    .optional(),
  dataSource: TypedLocalObjectReference.optional(),
  dataSourceRef: TypedObjectReference.optional(),
  resources: VolumeResourceRequirements.optional(),
  selector: LabelSelector.optional(),
  storageClassName: string.optional(),
  volumeAttributesClassName: string.optional(),
  volumeMode: z.enum(["Block", "Filesystem"]).optional(),
  volumeName: string.optional(),
});

/** PersistentVolumeClaimTemplate is used to produce PersistentVolumeClaim objects as part of an EphemeralVolumeSource. */
export type PersistentVolumeClaimTemplate = {
  /** May contain labels and annotations that will be copied into the PVC when creating it. */
  metadata?: ObjectMeta;
  /** The specification for the PersistentVolumeClaim. */
  spec: PersistentVolumeClaimSpec;
};
export const PersistentVolumeClaimTemplate = object<PersistentVolumeClaimTemplate>({
  metadata: ObjectMeta.optional(),
  spec: PersistentVolumeClaimSpec,
});

/** Represents an ephemeral volume that is handled by a normal storage driver. */
export type EphemeralVolumeSource = {
  /** Will be used to create a stand-alone PVC to provision the volume. */
  volumeClaimTemplate?: PersistentVolumeClaimTemplate;
};
export const EphemeralVolumeSource = object<EphemeralVolumeSource>({
  volumeClaimTemplate: PersistentVolumeClaimTemplate.optional(),
});

/** Represents a Fibre Channel volume. */
export type FCVolumeSource = {
  /** fsType is the filesystem type to mount. */
  fsType?: string;
  /** lun is Optional: FC target lun number. */
  lun?: number;
  /** readOnly is Optional: Defaults to false (read/write). */
  readOnly?: boolean;
  /** targetWWNs is Optional: FC target worldwide names (WWNs). */
  targetWWNs?: string[];
  /** wwids Optional: FC volume world wide identifiers (wwids) Either wwids or combination of targetWWNs and lun must be set, but not both simultaneously. */
  wwids?: string[];
};
export const FCVolumeSource = object<FCVolumeSource>({
  fsType: string.optional(),
  lun: int32.optional(),
  readOnly: boolean.optional(),
  targetWWNs: z.array(string).optional(),
  wwids: z.array(string).optional(),
});

/** FlexVolume represents a generic volume resource that is provisioned/attached using an exec based plugin. */
export type FlexVolumeSource = {
  /** driver is the name of the driver to use for this volume. */
  driver: string;
  /** fsType is the filesystem type to mount. */
  fsType?: string;
  /** options is Optional: this field holds extra command options if any. */
  options?: Record<string, string>;
  /** readOnly is Optional: defaults to false (read/write). */
  readOnly?: boolean;
  /** secretRef is Optional: secretRef is reference to the secret object containing sensitive information to pass to the plugin scripts. */
  secretRef?: LocalObjectReference;
};
export const FlexVolumeSource = object<FlexVolumeSource>({
  driver: string,
  fsType: string.optional(),
  options: z.record(string, string).optional(),
  readOnly: boolean.optional(),
  secretRef: LocalObjectReference.optional(),
});

/** Represents a Flocker volume mounted by the Flocker agent. */
export type FlockerVolumeSource = {
  /** datasetName is Name of the dataset stored as metadata -> name on the dataset for Flocker should be considered as deprecated. */
  datasetName?: string;
  /** datasetUUID is the UUID of the dataset. */
  datasetUUID?: string;
};
export const FlockerVolumeSource = object<FlockerVolumeSource>({
  datasetName: string.optional(),
  datasetUUID: string.optional(),
});

/** Represents a Persistent Disk resource in Google Compute Engine. */
export type GCEPersistentDiskVolumeSource = {
  /** fsType is filesystem type of the volume that you want to mount. */
  fsType?: string;
  /** partition is the partition in the volume that you want to mount. */
  partition?: number;
  /** pdName is unique name of the PD resource in GCE. */
  pdName: string;
  /** readOnly here will force the ReadOnly setting in VolumeMounts. */
  readOnly?: boolean;
};
export const GCEPersistentDiskVolumeSource = object<GCEPersistentDiskVolumeSource>({
  fsType: string.optional(),
  partition: int32.optional(),
  pdName: string,
  readOnly: boolean.optional(),
});

/** Represents a volume that is populated with the contents of a git repository. */
export type GitRepoVolumeSource = {
  /** directory is the target directory name. */
  directory?: string;
  /** repository is the URL. */
  repository: string;
  /** revision is the commit hash for the specified revision. */
  revision?: string;
};
export const GitRepoVolumeSource = object<GitRepoVolumeSource>({
  directory: string.optional(),
  repository: string,
  revision: string.optional(),
});

/** Represents a Glusterfs mount that lasts the lifetime of a pod. */
export type GlusterfsVolumeSource = {
  /** endpoints is the endpoint name that details Glusterfs topology. */
  endpoints: string;
  /** path is the Glusterfs volume path. */
  path: string;
  /** readOnly here will force the Glusterfs volume to be mounted with read-only permissions. */
  readOnly?: boolean;
};
export const GlusterfsVolumeSource = object<GlusterfsVolumeSource>({
  endpoints: string,
  path: string,
  readOnly: boolean.optional(),
});

/** Represents a host path mapped into a pod. */
export type HostPathVolumeSource = {
  /** path of the directory on the host. */
  path: string;
  /** type for HostPath Volume Defaults to "" More info: https://kubernetes.io/docs/concepts/storage/volumes#hostpath. */
  type?:
    | ""
    | "BlockDevice"
    | "CharDevice"
    | "Directory"
    | "DirectoryOrCreate"
    | "File"
    | "FileOrCreate"
    | "Socket";
};
export const HostPathVolumeSource = object<HostPathVolumeSource>({
  path: string,
  type: z
    .enum([
      "",
      "BlockDevice",
      "CharDevice",
      "Directory",
      "DirectoryOrCreate",
      "File",
      "FileOrCreate",
      "Socket",
    ])
    .optional(),
});

/** ImageVolumeSource represents a image volume resource. */
export type ImageVolumeSource = {
  /** Policy for pulling OCI objects. */
  pullPolicy?: "Always" | "IfNotPresent" | "Never";
  /** Required: Image or artifact reference to be used. */
  reference?: string;
};
export const ImageVolumeSource = object<ImageVolumeSource>({
  pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).optional(),
  reference: string.optional(),
});

/** Represents an ISCSI disk. */
export type ISCSIVolumeSource = {
  /** chapAuthDiscovery defines whether support iSCSI Discovery CHAP authentication. */
  chapAuthDiscovery?: boolean;
  /** chapAuthSession defines whether support iSCSI Session CHAP authentication. */
  chapAuthSession?: boolean;
  /** fsType is the filesystem type of the volume that you want to mount. */
  fsType?: string;
  /** initiatorName is the custom iSCSI Initiator Name. */
  initiatorName?: string;
  /** iqn is the target iSCSI Qualified Name. */
  iqn: string;
  /** iscsiInterface is the interface Name that uses an iSCSI transport. */
  iscsiInterface?: string;
  /** lun represents iSCSI Target Lun number. */
  lun: number;
  /** portals is the iSCSI Target Portal List. */
  portals?: string[];
  /** readOnly here will force the ReadOnly setting in VolumeMounts. */
  readOnly?: boolean;
  /** secretRef is the CHAP Secret for iSCSI target and initiator authentication. */
  secretRef?: LocalObjectReference;
  /** targetPortal is iSCSI Target Portal. */
  targetPortal: string;
};
export const ISCSIVolumeSource = object<ISCSIVolumeSource>({
  chapAuthDiscovery: boolean.optional(),
  chapAuthSession: boolean.optional(),
  fsType: string.optional(),
  initiatorName: string.optional(),
  iqn: string,
  iscsiInterface: string.optional(),
  lun: int32,
  portals: z.array(string).optional(),
  readOnly: boolean.optional(),
  secretRef: LocalObjectReference.optional(),
  targetPortal: string,
});

/** Represents an NFS mount that lasts the lifetime of a pod. */
export type NFSVolumeSource = {
  /** path that is exported by the NFS server. */
  path: string;
  /** readOnly here will force the NFS export to be mounted with read-only permissions. */
  readOnly?: boolean;
  /** server is the hostname or IP address of the NFS server. */
  server: string;
};
export const NFSVolumeSource = object<NFSVolumeSource>({
  path: string,
  readOnly: boolean.optional(),
  server: string,
});

/** PersistentVolumeClaimVolumeSource references the user's PVC in the same namespace. */
export type PersistentVolumeClaimVolumeSource = {
  /** claimName is the name of a PersistentVolumeClaim in the same namespace as the pod using this volume. */
  claimName: string;
  /** readOnly Will force the ReadOnly setting in VolumeMounts. */
  readOnly?: boolean;
};
export const PersistentVolumeClaimVolumeSource = object<PersistentVolumeClaimVolumeSource>({
  claimName: string,
  readOnly: boolean.optional(),
});

/** Represents a Photon Controller persistent disk resource. */
export type PhotonPersistentDiskVolumeSource = {
  /** fsType is the filesystem type to mount. */
  fsType?: string;
  /** pdID is the ID that identifies Photon Controller persistent disk. */
  pdID: string;
};
export const PhotonPersistentDiskVolumeSource = object<PhotonPersistentDiskVolumeSource>({
  fsType: string.optional(),
  pdID: string,
});

/** PortworxVolumeSource represents a Portworx volume resource. */
export type PortworxVolumeSource = {
  /** fSType represents the filesystem type to mount Must be a filesystem type supported by the host operating system. */
  fsType?: string;
  /** readOnly defaults to false (read/write). */
  readOnly?: boolean;
  /** volumeID uniquely identifies a Portworx volume. */
  volumeID: string;
};
export const PortworxVolumeSource = object<PortworxVolumeSource>({
  fsType: string.optional(),
  readOnly: boolean.optional(),
  volumeID: string,
});

/** ClusterTrustBundleProjection describes how to select a set of ClusterTrustBundle objects and project their contents into the pod filesystem. */
export type ClusterTrustBundleProjection = {
  /** Select all ClusterTrustBundles that match this label selector. */
  labelSelector?: LabelSelector;
  /** Select a single ClusterTrustBundle by object name. */
  name?: string;
  /** If true, don't block pod startup if the referenced ClusterTrustBundle(s) aren't available. */
  optional?: boolean;
  /** Relative path from the volume root to write the bundle. */
  path: string;
  /** Select all ClusterTrustBundles that match this signer name. */
  signerName?: string;
};
export const ClusterTrustBundleProjection = object<ClusterTrustBundleProjection>({
  labelSelector: LabelSelector.optional(),
  name: string.optional(),
  optional: boolean.optional(),
  path: string,
  signerName: string.optional(),
});

/** Adapts a ConfigMap into a projected volume. */
export type ConfigMapProjection = {
  /** items if unspecified, each key-value pair in the Data field of the referenced ConfigMap will be projected into the volume as a file whose name is the key and content is the value. */
  items?: KeyToPath[];
  /** Name of the referent. */
  name?: string;
  /** optional specify whether the ConfigMap or its keys must be defined. */
  optional?: boolean;
};
export const ConfigMapProjection = object<ConfigMapProjection>({
  items: z.array(KeyToPath).optional(),
  name: string.optional(),
  optional: boolean.optional(),
});

/** Represents downward API info for projecting into a projected volume. */
export type DownwardAPIProjection = {
  /** Items is a list of DownwardAPIVolume file. */
  items?: DownwardAPIVolumeFile[];
};
export const DownwardAPIProjection = object<DownwardAPIProjection>({
  items: z.array(DownwardAPIVolumeFile).optional(),
});

/** PodCertificateProjection provides a private key and X.509 certificate in the pod filesystem. */
export type PodCertificateProjection = {
  /** Write the certificate chain at this path in the projected volume. */
  certificateChainPath?: string;
  /** Write the credential bundle at this path in the projected volume. */
  credentialBundlePath?: string;
  /** Write the key at this path in the projected volume. */
  keyPath?: string;
  /** The type of keypair Kubelet will generate for the pod. */
  keyType: string;
  /** maxExpirationSeconds is the maximum lifetime permitted for the certificate. */
  maxExpirationSeconds?: number;
  /** Kubelet's generated CSRs will be addressed to this signer. */
  signerName: string;
};
export const PodCertificateProjection = object<PodCertificateProjection>({
  certificateChainPath: string.optional(),
  credentialBundlePath: string.optional(),
  keyPath: string.optional(),
  keyType: string,
  maxExpirationSeconds: int32.optional(),
  signerName: string,
});

/** Adapts a secret into a projected volume. */
export type SecretProjection = {
  /** items if unspecified, each key-value pair in the Data field of the referenced Secret will be projected into the volume as a file whose name is the key and content is the value. */
  items?: KeyToPath[];
  /** Name of the referent. */
  name?: string;
  /** optional field specify whether the Secret or its key must be defined. */
  optional?: boolean;
};
export const SecretProjection = object<SecretProjection>({
  items: z.array(KeyToPath).optional(),
  name: string.optional(),
  optional: boolean.optional(),
});

/** ServiceAccountTokenProjection represents a projected service account token volume. */
export type ServiceAccountTokenProjection = {
  /** audience is the intended audience of the token. */
  audience?: string;
  /** expirationSeconds is the requested duration of validity of the service account token. */
  expirationSeconds?: number;
  /** path is the path relative to the mount point of the file to project the token into. */
  path: string;
};
export const ServiceAccountTokenProjection = object<ServiceAccountTokenProjection>({
  audience: string.optional(),
  expirationSeconds: int64.optional(),
  path: string,
});

/** Projection that may be projected along with other supported volume types. */
export type VolumeProjection = {
  /** ClusterTrustBundle allows a pod to access the `.spec.trustBundle` field of ClusterTrustBundle objects in an auto-updating file. */
  clusterTrustBundle?: ClusterTrustBundleProjection;
  /** configMap information about the configMap data to project. */
  configMap?: ConfigMapProjection;
  /** downwardAPI information about the downwardAPI data to project. */
  downwardAPI?: DownwardAPIProjection;
  /** Projects an auto-rotating credential bundle (private key and certificate chain) that the pod can use either as a TLS client or server. */
  podCertificate?: PodCertificateProjection;
  /** secret information about the secret data to project. */
  secret?: SecretProjection;
  /** serviceAccountToken is information about the serviceAccountToken data to project. */
  serviceAccountToken?: ServiceAccountTokenProjection;
};
export const VolumeProjection = object<VolumeProjection>({
  clusterTrustBundle: ClusterTrustBundleProjection.optional(),
  configMap: ConfigMapProjection.optional(),
  downwardAPI: DownwardAPIProjection.optional(),
  podCertificate: PodCertificateProjection.optional(),
  secret: SecretProjection.optional(),
  serviceAccountToken: ServiceAccountTokenProjection.optional(),
});

/** Represents a projected volume source. */
export type ProjectedVolumeSource = {
  /** defaultMode are the mode bits used to set permissions on created files by default. */
  defaultMode?: number;
  /** sources is the list of volume projections. */
  sources?: VolumeProjection[];
};
export const ProjectedVolumeSource = object<ProjectedVolumeSource>({
  defaultMode: int32.optional(),
  sources: optionalOrNull(z.array(VolumeProjection)),
});

/** Represents a Quobyte mount that lasts the lifetime of a pod. */
export type QuobyteVolumeSource = {
  /** group to map volume access to Default is no group. */
  group?: string;
  /** readOnly here will force the Quobyte volume to be mounted with read-only permissions. */
  readOnly?: boolean;
  /** registry represents a single or multiple Quobyte Registry services specified as a string as host:port pair (multiple entries are separated with commas) which acts as the central registry for volumes. */
  registry: string;
  /** tenant owning the given Quobyte volume in the Backend Used with dynamically provisioned Quobyte volumes, value is set by the plugin. */
  tenant?: string;
  /** user to map volume access to Defaults to serivceaccount user. */
  user?: string;
  /** volume is a string that references an already created Quobyte volume by name. */
  volume: string;
};
export const QuobyteVolumeSource = object<QuobyteVolumeSource>({
  group: string.optional(),
  readOnly: boolean.optional(),
  registry: string,
  tenant: string.optional(),
  user: string.optional(),
  volume: string,
});

/** Represents a Rados Block Device mount that lasts the lifetime of a pod. */
export type RBDVolumeSource = {
  /** fsType is the filesystem type of the volume that you want to mount. */
  fsType?: string;
  /** image is the rados image name. */
  image: string;
  /** keyring is the path to key ring for RBDUser. */
  keyring?: string;
  /** monitors is a collection of Ceph monitors. */
  monitors: string[];
  /** pool is the rados pool name. */
  pool?: string;
  /** readOnly here will force the ReadOnly setting in VolumeMounts. */
  readOnly?: boolean;
  /** secretRef is name of the authentication secret for RBDUser. */
  secretRef?: LocalObjectReference;
  /** user is the rados user name. */
  user?: string;
};
export const RBDVolumeSource = object<RBDVolumeSource>({
  fsType: string.optional(),
  image: string,
  keyring: string.optional(),
  monitors: z.array(string),
  pool: string.optional(),
  readOnly: boolean.optional(),
  secretRef: LocalObjectReference.optional(),
  user: string.optional(),
});

/** ScaleIOVolumeSource represents a persistent ScaleIO volume. */
export type ScaleIOVolumeSource = {
  /** fsType is the filesystem type to mount. */
  fsType?: string;
  /** gateway is the host address of the ScaleIO API Gateway. */
  gateway: string;
  /** protectionDomain is the name of the ScaleIO Protection Domain for the configured storage. */
  protectionDomain?: string;
  /** readOnly Defaults to false (read/write). */
  readOnly?: boolean;
  /** secretRef references to the secret for ScaleIO user and other sensitive information. */
  secretRef: LocalObjectReference;
  /** sslEnabled Flag enable/disable SSL communication with Gateway, default false. */
  sslEnabled?: boolean;
  /** storageMode indicates whether the storage for a volume should be ThickProvisioned or ThinProvisioned. */
  storageMode?: string;
  /** storagePool is the ScaleIO Storage Pool associated with the protection domain. */
  storagePool?: string;
  /** system is the name of the storage system as configured in ScaleIO. */
  system: string;
  /** volumeName is the name of a volume already created in the ScaleIO system that is associated with this volume source. */
  volumeName?: string;
};
export const ScaleIOVolumeSource = object<ScaleIOVolumeSource>({
  fsType: string.optional(),
  gateway: string,
  protectionDomain: string.optional(),
  readOnly: boolean.optional(),
  secretRef: LocalObjectReference,
  sslEnabled: boolean.optional(),
  storageMode: string.optional(),
  storagePool: string.optional(),
  system: string,
  volumeName: string.optional(),
});

/** Adapts a Secret into a volume. */
export type SecretVolumeSource = {
  /** defaultMode is Optional: mode bits used to set permissions on created files by default. */
  defaultMode?: number;
  /** items If unspecified, each key-value pair in the Data field of the referenced Secret will be projected into the volume as a file whose name is the key and content is the value. */
  items?: KeyToPath[];
  /** optional field specify whether the Secret or its keys must be defined. */
  optional?: boolean;
  /** secretName is the name of the secret in the pod's namespace to use. */
  secretName?: string;
};
export const SecretVolumeSource = object<SecretVolumeSource>({
  defaultMode: int32.optional(),
  items: z.array(KeyToPath).optional(),
  optional: boolean.optional(),
  secretName: string.optional(),
});

/** Represents a StorageOS persistent volume resource. */
export type StorageOSVolumeSource = {
  /** fsType is the filesystem type to mount. */
  fsType?: string;
  /** readOnly defaults to false (read/write). */
  readOnly?: boolean;
  /** secretRef specifies the secret to use for obtaining the StorageOS API credentials. */
  secretRef?: LocalObjectReference;
  /** volumeName is the human-readable name of the StorageOS volume. */
  volumeName?: string;
  /** volumeNamespace specifies the scope of the volume within StorageOS. */
  volumeNamespace?: string;
};
export const StorageOSVolumeSource = object<StorageOSVolumeSource>({
  fsType: string.optional(),
  readOnly: boolean.optional(),
  secretRef: LocalObjectReference.optional(),
  volumeName: string.optional(),
  volumeNamespace: string.optional(),
});

/** Represents a vSphere volume resource. */
export type VsphereVirtualDiskVolumeSource = {
  /** fsType is filesystem type to mount. */
  fsType?: string;
  /** storagePolicyID is the storage Policy Based Management (SPBM) profile ID associated with the StoragePolicyName. */
  storagePolicyID?: string;
  /** storagePolicyName is the storage Policy Based Management (SPBM) profile name. */
  storagePolicyName?: string;
  /** volumePath is the path that identifies vSphere volume vmdk. */
  volumePath: string;
};
export const VsphereVirtualDiskVolumeSource = object<VsphereVirtualDiskVolumeSource>({
  fsType: string.optional(),
  storagePolicyID: string.optional(),
  storagePolicyName: string.optional(),
  volumePath: string,
});

/** Volume represents a named volume in a pod that may be accessed by any container in the pod. */
export type Volume = {
  /** awsElasticBlockStore represents an AWS Disk resource that is attached to a kubelet's host machine and then exposed to the pod. */
  awsElasticBlockStore?: AWSElasticBlockStoreVolumeSource;
  /** azureDisk represents an Azure Data Disk mount on the host and bind mount to the pod. */
  azureDisk?: AzureDiskVolumeSource;
  /** azureFile represents an Azure File Service mount on the host and bind mount to the pod. */
  azureFile?: AzureFileVolumeSource;
  /** cephFS represents a Ceph FS mount on the host that shares a pod's lifetime. */
  cephfs?: CephFSVolumeSource;
  /** cinder represents a cinder volume attached and mounted on kubelets host machine. */
  cinder?: CinderVolumeSource;
  /** configMap represents a configMap that should populate this volume. */
  configMap?: ConfigMapVolumeSource;
  /** csi (Container Storage Interface) represents ephemeral storage that is handled by certain external CSI drivers. */
  csi?: CSIVolumeSource;
  /** downwardAPI represents downward API about the pod that should populate this volume. */
  downwardAPI?: DownwardAPIVolumeSource;
  /** emptyDir represents a temporary directory that shares a pod's lifetime. */
  emptyDir?: EmptyDirVolumeSource;
  /** ephemeral represents a volume that is handled by a cluster storage driver. */
  ephemeral?: EphemeralVolumeSource;
  /** fc represents a Fibre Channel resource that is attached to a kubelet's host machine and then exposed to the pod. */
  fc?: FCVolumeSource;
  /** flexVolume represents a generic volume resource that is provisioned/attached using an exec based plugin. */
  flexVolume?: FlexVolumeSource;
  /** flocker represents a Flocker volume attached to a kubelet's host machine. */
  flocker?: FlockerVolumeSource;
  /** gcePersistentDisk represents a GCE Disk resource that is attached to a kubelet's host machine and then exposed to the pod. */
  gcePersistentDisk?: GCEPersistentDiskVolumeSource;
  /** gitRepo represents a git repository at a particular revision. */
  gitRepo?: GitRepoVolumeSource;
  /** glusterfs represents a Glusterfs mount on the host that shares a pod's lifetime. */
  glusterfs?: GlusterfsVolumeSource;
  /** hostPath represents a pre-existing file or directory on the host machine that is directly exposed to the container. */
  hostPath?: HostPathVolumeSource;
  /** image represents an OCI object (a container image or artifact) pulled and mounted on the kubelet's host machine. */
  image?: ImageVolumeSource;
  /** iscsi represents an ISCSI Disk resource that is attached to a kubelet's host machine and then exposed to the pod. */
  iscsi?: ISCSIVolumeSource;
  /** name of the volume. */
  name: string;
  /** nfs represents an NFS mount on the host that shares a pod's lifetime More info: https://kubernetes.io/docs/concepts/storage/volumes#nfs. */
  nfs?: NFSVolumeSource;
  /** persistentVolumeClaimVolumeSource represents a reference to a PersistentVolumeClaim in the same namespace. */
  persistentVolumeClaim?: PersistentVolumeClaimVolumeSource;
  /** photonPersistentDisk represents a PhotonController persistent disk attached and mounted on kubelets host machine. */
  photonPersistentDisk?: PhotonPersistentDiskVolumeSource;
  /** portworxVolume represents a portworx volume attached and mounted on kubelets host machine. */
  portworxVolume?: PortworxVolumeSource;
  /** projected items for all in one resources secrets, configmaps, and downward API. */
  projected?: ProjectedVolumeSource;
  /** quobyte represents a Quobyte mount on the host that shares a pod's lifetime. */
  quobyte?: QuobyteVolumeSource;
  /** rbd represents a Rados Block Device mount on the host that shares a pod's lifetime. */
  rbd?: RBDVolumeSource;
  /** scaleIO represents a ScaleIO persistent volume attached and mounted on Kubernetes nodes. */
  scaleIO?: ScaleIOVolumeSource;
  /** secret represents a secret that should populate this volume. */
  secret?: SecretVolumeSource;
  /** storageOS represents a StorageOS volume attached and mounted on Kubernetes nodes. */
  storageos?: StorageOSVolumeSource;
  /** vsphereVolume represents a vSphere volume attached and mounted on kubelets host machine. */
  vsphereVolume?: VsphereVirtualDiskVolumeSource;
};
export const Volume = object<Volume>({
  awsElasticBlockStore: AWSElasticBlockStoreVolumeSource.optional(),
  azureDisk: AzureDiskVolumeSource.optional(),
  azureFile: AzureFileVolumeSource.optional(),
  cephfs: CephFSVolumeSource.optional(),
  cinder: CinderVolumeSource.optional(),
  configMap: ConfigMapVolumeSource.optional(),
  csi: CSIVolumeSource.optional(),
  downwardAPI: DownwardAPIVolumeSource.optional(),
  emptyDir: EmptyDirVolumeSource.optional(),
  ephemeral: EphemeralVolumeSource.optional(),
  fc: FCVolumeSource.optional(),
  flexVolume: FlexVolumeSource.optional(),
  flocker: FlockerVolumeSource.optional(),
  gcePersistentDisk: GCEPersistentDiskVolumeSource.optional(),
  gitRepo: GitRepoVolumeSource.optional(),
  glusterfs: GlusterfsVolumeSource.optional(),
  hostPath: HostPathVolumeSource.optional(),
  image: ImageVolumeSource.optional(),
  iscsi: ISCSIVolumeSource.optional(),
  name: string,
  nfs: NFSVolumeSource.optional(),
  persistentVolumeClaim: PersistentVolumeClaimVolumeSource.optional(),
  photonPersistentDisk: PhotonPersistentDiskVolumeSource.optional(),
  portworxVolume: PortworxVolumeSource.optional(),
  projected: ProjectedVolumeSource.optional(),
  quobyte: QuobyteVolumeSource.optional(),
  rbd: RBDVolumeSource.optional(),
  scaleIO: ScaleIOVolumeSource.optional(),
  secret: SecretVolumeSource.optional(),
  storageos: StorageOSVolumeSource.optional(),
  vsphereVolume: VsphereVirtualDiskVolumeSource.optional(),
});

/** PodSpec is a description of a pod. */
export type PodSpec = {
  /** Optional duration in seconds the pod may be active on the node relative to StartTime before the system will actively try to mark it failed and kill associated containers. */
  activeDeadlineSeconds?: number;
  /** If specified, the pod's scheduling constraints. */
  affinity?: Affinity;
  /** AutomountServiceAccountToken indicates whether a service account token should be automatically mounted. */
  automountServiceAccountToken?: boolean;
  /** List of containers belonging to the pod. */
  containers: Container[];
  /** Specifies the DNS parameters of a pod. */
  dnsConfig?: PodDNSConfig;
  /** Set DNS policy for the pod. */
  dnsPolicy?: "ClusterFirst" | "ClusterFirstWithHostNet" | "Default" | "None";
  /** EnableServiceLinks indicates whether information about services should be injected into pod's environment variables, matching the syntax of Docker links. */
  enableServiceLinks?: boolean;
  /** List of ephemeral containers run in this pod. */
  ephemeralContainers?: EphemeralContainer[];
  /** HostAliases is an optional list of hosts and IPs that will be injected into the pod's hosts file if specified. */
  hostAliases?: HostAlias[];
  /** Use the host's ipc namespace. */
  hostIPC?: boolean;
  /** Host networking requested for this pod. */
  hostNetwork?: boolean;
  /** Use the host's pid namespace. */
  hostPID?: boolean;
  /** Use the host's user namespace. */
  hostUsers?: boolean;
  /** Specifies the hostname of the Pod If not specified, the pod's hostname will be set to a system-defined value. */
  hostname?: string;
  /** HostnameOverride specifies an explicit override for the pod's hostname as perceived by the pod. */
  hostnameOverride?: string;
  /** ImagePullSecrets is an optional list of references to secrets in the same namespace to use for pulling any of the images used by this PodSpec. */
  imagePullSecrets?: LocalObjectReference[];
  /** List of initialization containers belonging to the pod. */
  initContainers?: Container[];
  /** NodeName indicates in which node this pod is scheduled. */
  nodeName?: string;
  /** NodeSelector is a selector which must be true for the pod to fit on a node. */
  nodeSelector?: Record<string, string>;
  /** Specifies the OS of the containers in the pod. */
  os?: PodOS;
  /** Overhead represents the resource overhead associated with running a pod for a given RuntimeClass. */
  overhead?: Record<string, string | number>;
  /** PreemptionPolicy is the Policy for preempting pods with lower priority. */
  preemptionPolicy?: "Never" | "PreemptLowerPriority";
  /** The priority value. */
  priority?: number;
  /** If specified, indicates the pod's priority. */
  priorityClassName?: string;
  /** If specified, all readiness gates will be evaluated for pod readiness. */
  readinessGates?: PodReadinessGate[];
  /** ResourceClaims defines which ResourceClaims must be allocated and reserved before the Pod is allowed to start. */
  resourceClaims?: PodResourceClaim[];
  /** Resources is the total amount of CPU and Memory resources required by all containers in the pod. */
  resources?: ResourceRequirements;
  /** Restart policy for all containers within the pod. */
  restartPolicy?: "Always" | "Never" | "OnFailure";
  /** RuntimeClassName refers to a RuntimeClass object in the node.k8s.io group, which should be used to run this pod. */
  runtimeClassName?: string;
  /** If specified, the pod will be dispatched by specified scheduler. */
  schedulerName?: string;
  /** SchedulingGates is an opaque list of values that if specified will block scheduling the pod. */
  schedulingGates?: PodSchedulingGate[];
  /** SecurityContext holds pod-level security attributes and common container settings. */
  securityContext?: PodSecurityContext;
  /** DeprecatedServiceAccount is a deprecated alias for ServiceAccountName. */
  serviceAccount?: string;
  /** ServiceAccountName is the name of the ServiceAccount to use to run this pod. */
  serviceAccountName?: string;
  /** If true the pod's hostname will be configured as the pod's FQDN, rather than the leaf name (the default). */
  setHostnameAsFQDN?: boolean;
  /** Share a single process namespace between all of the containers in a pod. */
  shareProcessNamespace?: boolean;
  /** If specified, the fully qualified Pod hostname will be "<hostname>.<subdomain>.<pod namespace>.svc.<cluster domain>". If not specified, the pod will not have a domainname at all. */
  subdomain?: string;
  /** Optional duration in seconds the pod needs to terminate gracefully. */
  terminationGracePeriodSeconds?: number;
  /** If specified, the pod's tolerations. */
  tolerations?: Toleration[];
  /** TopologySpreadConstraints describes how a group of pods ought to spread across topology domains. */
  topologySpreadConstraints?: TopologySpreadConstraint[];
  /** List of volumes that can be mounted by containers belonging to the pod. */
  volumes?: Volume[];
};
export const PodSpec = object<PodSpec>({
  activeDeadlineSeconds: int64.optional(),
  affinity: Affinity.optional(),
  automountServiceAccountToken: boolean.optional(),
  containers: z.array(Container).check(k8s.keyedBy("name")),
  dnsConfig: PodDNSConfig.optional(),
  dnsPolicy: z.enum(["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]).optional(),
  enableServiceLinks: boolean.optional(),
  ephemeralContainers: z.array(EphemeralContainer).check(k8s.keyedBy("name")).optional(),
  hostAliases: z.array(HostAlias).check(k8s.keyedBy("ip")).optional(),
  hostIPC: boolean.optional(),
  hostNetwork: boolean.optional(),
  hostPID: boolean.optional(),
  hostUsers: boolean.optional(),
  hostname: string.optional(),
  hostnameOverride: string.optional(),
  imagePullSecrets: z
    .array(LocalObjectReference.extend({ name: string.default("") }))
    .check(k8s.keyedBy("name"))
    .optional(),
  initContainers: z.array(Container).check(k8s.keyedBy("name")).optional(),
  nodeName: string.optional(),
  nodeSelector: z.record(string, string).check(k8s.atomic()).optional(),
  os: PodOS.optional(),
  overhead: z.record(string, quantity).optional(),
  preemptionPolicy: z.enum(["Never", "PreemptLowerPriority"]).optional(),
  priority: int32.optional(),
  priorityClassName: string.optional(),
  readinessGates: z.array(PodReadinessGate).optional(),
  resourceClaims: z.array(PodResourceClaim).check(k8s.keyedBy("name")).optional(),
  resources: ResourceRequirements.optional(),
  restartPolicy: z.enum(["Always", "Never", "OnFailure"]).optional(),
  runtimeClassName: string.optional(),
  schedulerName: string.optional(),
  schedulingGates: z.array(PodSchedulingGate).check(k8s.keyedBy("name")).optional(),
  securityContext: PodSecurityContext.optional(),
  serviceAccount: string.optional(),
  serviceAccountName: string.optional(),
  setHostnameAsFQDN: boolean.optional(),
  shareProcessNamespace: boolean.optional(),
  subdomain: string.optional(),
  terminationGracePeriodSeconds: int64.optional(),
  tolerations: z.array(Toleration).optional(),
  topologySpreadConstraints: z
    .array(TopologySpreadConstraint)
    .check(k8s.keyedBy("topologyKey", "whenUnsatisfiable"))
    .optional(),
  volumes: z.array(Volume).check(k8s.keyedBy("name")).optional(),
});

/** PodTemplateSpec describes the data a pod should have when created from a template. */
export type PodTemplateSpec = {
  /** Standard object's metadata. */
  metadata?: ObjectMeta;
  /** Specification of the desired behavior of the pod. */
  spec?: PodSpec;
};
export const PodTemplateSpec = object<PodTemplateSpec>({
  metadata: ObjectMeta.optional(),
  spec: PodSpec.optional(),
});

/** JobSpec describes how the job execution will look like. */
export type JobSpec = {
  /** Specifies the duration in seconds relative to the startTime that the job may be continuously active before the system tries to terminate it; value must be positive integer. */
  activeDeadlineSeconds?: number;
  /** Specifies the number of retries before marking this job failed. */
  backoffLimit?: number;
  /** Specifies the limit for the number of retries within an index before marking this index as failed. */
  backoffLimitPerIndex?: number;
  /** completionMode specifies how Pod completions are tracked. */
  completionMode?: "Indexed" | "NonIndexed";
  /** Specifies the desired number of successfully finished pods the job should be run with. */
  completions?: number;
  /** ManagedBy field indicates the controller that manages a Job. */
  managedBy?: string;
  /** manualSelector controls generation of pod labels and pod selectors. */
  manualSelector?: boolean;
  /** Specifies the maximal number of failed indexes before marking the Job as failed, when backoffLimitPerIndex is set. */
  maxFailedIndexes?: number;
  /** Specifies the maximum desired number of pods the job should run at any given time. */
  parallelism?: number;
  /** Specifies the policy of handling failed pods. */
  podFailurePolicy?: PodFailurePolicy;
  /** podReplacementPolicy specifies when to create replacement Pods. */
  podReplacementPolicy?: "Failed" | "TerminatingOrFailed";
  /** A label query over pods that should match the pod count. */
  selector?: LabelSelector;
  /** successPolicy specifies the policy when the Job can be declared as succeeded. */
  successPolicy?: SuccessPolicy;
  /** suspend specifies whether the Job controller should create Pods or not. */
  suspend?: boolean;
  /** Describes the pod that will be created when executing a job. */
  template: PodTemplateSpec;
  /** ttlSecondsAfterFinished limits the lifetime of a Job that has finished execution (either Complete or Failed). */
  ttlSecondsAfterFinished?: number;
};
export const JobSpec = object<JobSpec>({
  activeDeadlineSeconds: int64.optional(),
  backoffLimit: int32.optional(),
  backoffLimitPerIndex: int32.optional(),
  completionMode: z.enum(["Indexed", "NonIndexed"]).optional(),
  completions: int32.optional(),
  managedBy: string.optional(),
  manualSelector: boolean.optional(),
  maxFailedIndexes: int32.optional(),
  parallelism: int32.optional(),
  podFailurePolicy: PodFailurePolicy.optional(),
  podReplacementPolicy: z.enum(["Failed", "TerminatingOrFailed"]).optional(),
  selector: LabelSelector.optional(),
  successPolicy: SuccessPolicy.optional(),
  suspend: boolean.optional(),
  template: PodTemplateSpec,
  ttlSecondsAfterFinished: int32.optional(),
});

/** JobTemplateSpec describes the data a Job should have when created from a template. */
export type JobTemplateSpec = {
  /** Standard object's metadata of the jobs created from this template. */
  metadata?: ObjectMeta;
  /** Specification of the desired behavior of the job. */
  spec?: JobSpec;
};
export const JobTemplateSpec = object<JobTemplateSpec>({
  metadata: ObjectMeta.optional(),
  spec: JobSpec.optional(),
});

/** Spec to control the desired behavior of daemon set rolling update. */
export type RollingUpdateDaemonSet = {
  /** The maximum number of nodes with an existing available DaemonSet pod that can have an updated DaemonSet pod during during an update. */
  maxSurge?: string | number;
  /** The maximum number of DaemonSet pods that can be unavailable during the update. */
  maxUnavailable?: string | number;
};
export const RollingUpdateDaemonSet = object<RollingUpdateDaemonSet>({
  maxSurge: intOrString.optional(),
  maxUnavailable: intOrString.optional(),
});

/** DaemonSetUpdateStrategy is a struct used to control the update strategy for a DaemonSet. */
export type DaemonSetUpdateStrategy = {
  /** Rolling update config params. */
  rollingUpdate?: RollingUpdateDaemonSet;
  /** Type of daemon set update. */
  type?: "OnDelete" | "RollingUpdate";
};
export const DaemonSetUpdateStrategy = object<DaemonSetUpdateStrategy>({
  rollingUpdate: RollingUpdateDaemonSet.optional(),
  type: z.enum(["OnDelete", "RollingUpdate"]).optional(),
});

/** Spec to control the desired behavior of rolling update. */
export type RollingUpdateDeployment = {
  /** The maximum number of pods that can be scheduled above the desired number of pods. */
  maxSurge?: string | number;
  /** The maximum number of pods that can be unavailable during the update. */
  maxUnavailable?: string | number;
};
export const RollingUpdateDeployment = object<RollingUpdateDeployment>({
  maxSurge: intOrString.optional(),
  maxUnavailable: intOrString.optional(),
});

/** DeploymentStrategy describes how to replace existing pods with new ones. */
export type DeploymentStrategy = {
  /** Rolling update config params. */
  rollingUpdate?: RollingUpdateDeployment;
  /** Type of deployment. */
  type?: "Recreate" | "RollingUpdate";
};
export const DeploymentStrategy = object<DeploymentStrategy>({
  rollingUpdate: RollingUpdateDeployment.optional(),
  type: z.enum(["Recreate", "RollingUpdate"]).optional(),
});

/** StatefulSetPersistentVolumeClaimRetentionPolicy describes the policy used for PVCs created from the StatefulSet VolumeClaimTemplates. */
export type StatefulSetPersistentVolumeClaimRetentionPolicy = {
  /** WhenDeleted specifies what happens to PVCs created from StatefulSet VolumeClaimTemplates when the StatefulSet is deleted. */
  whenDeleted?: string;
  /** WhenScaled specifies what happens to PVCs created from StatefulSet VolumeClaimTemplates when the StatefulSet is scaled down. */
  whenScaled?: string;
};
export const StatefulSetPersistentVolumeClaimRetentionPolicy =
  object<StatefulSetPersistentVolumeClaimRetentionPolicy>({
    whenDeleted: string.optional(),
    whenScaled: string.optional(),
  });

/** RollingUpdateStatefulSetStrategy is used to communicate parameter for RollingUpdateStatefulSetStrategyType. */
export type RollingUpdateStatefulSetStrategy = {
  /** The maximum number of pods that can be unavailable during the update. */
  maxUnavailable?: string | number;
  /** Partition indicates the ordinal at which the StatefulSet should be partitioned for updates. */
  partition?: number;
};
export const RollingUpdateStatefulSetStrategy = object<RollingUpdateStatefulSetStrategy>({
  maxUnavailable: intOrString.optional(),
  partition: int32.optional(),
});

/** StatefulSetUpdateStrategy indicates the strategy that the StatefulSet controller will use to perform updates. */
export type StatefulSetUpdateStrategy = {
  /** RollingUpdate is used to communicate parameters when Type is RollingUpdateStatefulSetStrategyType. */
  rollingUpdate?: RollingUpdateStatefulSetStrategy;
  /** Type indicates the type of the StatefulSetUpdateStrategy. */
  type?: "OnDelete" | "RollingUpdate";
};
export const StatefulSetUpdateStrategy = object<StatefulSetUpdateStrategy>({
  rollingUpdate: RollingUpdateStatefulSetStrategy.optional(),
  type: z.enum(["OnDelete", "RollingUpdate"]).optional(),
});

/** ObjectReference contains enough information to let you inspect or modify the referred object. */
export type ObjectReference = {
  /** API version of the referent. */
  apiVersion?: string;
  /** If referring to a piece of an object instead of an entire object, this string should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2]. For example, if the object reference is to a container within a pod, this would take on a value like: "spec.containers{name}" (where "name" refers to the name of the container that triggered the event) or if no container name is specified "spec.containers[2]" (container with index 2 in this pod). */
  fieldPath?: string;
  /** Kind of the referent. */
  kind?: string;
  /** Name of the referent. */
  name?: string;
  /** Namespace of the referent. */
  namespace?: string;
  /** Specific resourceVersion to which this reference is made, if any. */
  resourceVersion?: string;
  /** UID of the referent. */
  uid?: string;
};
export const ObjectReference = atomicObject<ObjectReference>({
  apiVersion: string.optional(),
  fieldPath: string.optional(),
  kind: string.optional(),
  name: string.optional(),
  namespace: string.optional(),
  resourceVersion: string.optional(),
  uid: string.optional(),
});

/** SecretReference represents a Secret Reference. */
export type SecretReference = {
  /** name is unique within a namespace to reference a secret resource. */
  name?: string;
  /** namespace defines the space within which the secret name must be unique. */
  namespace?: string;
};
export const SecretReference = atomicObject<SecretReference>({
  name: string.optional(),
  namespace: string.optional(),
});

/** ServicePort contains information on service's port. */
export type ServicePort = {
  /** The application protocol for this port. */
  appProtocol?: string;
  /** The name of this port within the service. */
  name?: string;
  /** The port on each node on which this service is exposed when type is NodePort or LoadBalancer. */
  nodePort?: number;
  /** The port that will be exposed by this service. */
  port: number;
  /** The IP protocol for this port. */
  protocol?: "SCTP" | "TCP" | "UDP";
  /** Number or name of the port to access on the pods targeted by the service. */
  targetPort?: string | number;
};
export const ServicePort = object<ServicePort, "protocol">({
  appProtocol: string.optional(),
  name: string.optional(),
  nodePort: int32.optional(),
  port: int32,
  protocol: z.enum(["SCTP", "TCP", "UDP"]).default("TCP"),
  targetPort: intOrString.optional(),
});

/** ClientIPConfig represents the configurations of Client IP based session affinity. */
export type ClientIPConfig = {
  /** timeoutSeconds specifies the seconds of ClientIP type session sticky time. */
  timeoutSeconds?: number;
};
export const ClientIPConfig = object<ClientIPConfig>({ timeoutSeconds: int32.optional() });

/** SessionAffinityConfig represents the configurations of session affinity. */
export type SessionAffinityConfig = {
  /** clientIP contains the configurations of Client IP based session affinity. */
  clientIP?: ClientIPConfig;
};
export const SessionAffinityConfig = object<SessionAffinityConfig>({ clientIP: ClientIPConfig.optional() });

/** ServiceSpec describes the attributes that a user creates on a service. */
export type ServiceSpec = {
  /** allocateLoadBalancerNodePorts defines if NodePorts will be automatically allocated for services with type LoadBalancer. */
  allocateLoadBalancerNodePorts?: boolean;
  /** clusterIP is the IP address of the service and is usually assigned randomly. */
  clusterIP?: string;
  /** ClusterIPs is a list of IP addresses assigned to this service, and are usually assigned randomly. */
  clusterIPs?: string[];
  /** externalIPs is a list of IP addresses for which nodes in the cluster will also accept traffic for this service. */
  externalIPs?: string[];
  /** externalName is the external reference that discovery mechanisms will return as an alias for this service (e.g. a DNS CNAME record). */
  externalName?: string;
  /** externalTrafficPolicy describes how nodes distribute service traffic they receive on one of the Service's "externally-facing" addresses (NodePorts, ExternalIPs, and LoadBalancer IPs). */
  externalTrafficPolicy?: "Cluster" | "Local";
  /** healthCheckNodePort specifies the healthcheck nodePort for the service. */
  healthCheckNodePort?: number;
  /** InternalTrafficPolicy describes how nodes distribute service traffic they receive on the ClusterIP. */
  internalTrafficPolicy?: "Cluster" | "Local";
  /** IPFamilies is a list of IP families (e.g. IPv4, IPv6) assigned to this service. */
  ipFamilies?: ("" | "IPv4" | "IPv6")[];
  /** IPFamilyPolicy represents the dual-stack-ness requested or required by this Service. */
  ipFamilyPolicy?: "PreferDualStack" | "RequireDualStack" | "SingleStack";
  /** loadBalancerClass is the class of the load balancer implementation this Service belongs to. */
  loadBalancerClass?: string;
  /** Only applies to Service Type: LoadBalancer. */
  loadBalancerIP?: string;
  /** If specified and supported by the platform, this will restrict traffic through the cloud-provider load-balancer will be restricted to the specified client IPs. */
  loadBalancerSourceRanges?: string[];
  /** The list of ports that are exposed by this service. */
  ports?: ServicePort[];
  /** publishNotReadyAddresses indicates that any agent which deals with endpoints for this Service should disregard any indications of ready/not-ready. */
  publishNotReadyAddresses?: boolean;
  /** Route service traffic to pods with label keys and values matching this selector. */
  selector?: Record<string, string>;
  /** Supports "ClientIP" and "None". Used to maintain session affinity. */
  sessionAffinity?: "ClientIP" | "None";
  /** sessionAffinityConfig contains the configurations of session affinity. */
  sessionAffinityConfig?: SessionAffinityConfig;
  /** TrafficDistribution offers a way to express preferences for how traffic is distributed to Service endpoints. */
  trafficDistribution?: string;
  /** type determines how the Service is exposed. */
  type?: "ClusterIP" | "ExternalName" | "LoadBalancer" | "NodePort";
};
export const ServiceSpec = object<ServiceSpec>({
  allocateLoadBalancerNodePorts: boolean.optional(),
  clusterIP: string.optional(),
  clusterIPs: z.array(string).optional(),
  externalIPs: z.array(string).optional(),
  externalName: string.optional(),
  externalTrafficPolicy: z.enum(["Cluster", "Local"]).optional(),
  healthCheckNodePort: int32.optional(),
  internalTrafficPolicy: z.enum(["Cluster", "Local"]).optional(),
  ipFamilies: z.array(z.enum(["", "IPv4", "IPv6"])).optional(),
  ipFamilyPolicy: z.enum(["PreferDualStack", "RequireDualStack", "SingleStack"]).optional(),
  loadBalancerClass: string.optional(),
  loadBalancerIP: string.optional(),
  loadBalancerSourceRanges: z.array(string).optional(),
  ports: z.array(ServicePort).check(k8s.keyedBy("port", "protocol")).optional(),
  publishNotReadyAddresses: boolean.optional(),
  selector: z.record(string, string).check(k8s.atomic()).optional(),
  sessionAffinity: z.enum(["ClientIP", "None"]).optional(),
  sessionAffinityConfig: SessionAffinityConfig.optional(),
  trafficDistribution: string.optional(),
  type: z.enum(["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]).optional(),
});
