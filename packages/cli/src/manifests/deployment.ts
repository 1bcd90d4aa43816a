// The Deployment of an operator, or of one of its shards.
import type { BodyOf, Operator } from "@trimtab/core";
import { describeDeployed } from "@trimtab/core/description";
import { toMilliseconds } from "@trimtab/core/time";
import type { Container, Deployment } from "@trimtab/core/kinds";
import { HISTORY_VARIABLE, POD_UID_VARIABLE } from "@trimtab/protocol/messages";
import { deploymentNameOf, labelsOf, replicaLabelsOf, selectorOf } from "./names.ts";
import { gatewayPortOf, portsOf } from "./ports.ts";
import type { webhookPartsOf } from "./webhooks.ts";

/** What runs, and how many times. */
export interface Sizing {
  readonly image?: string;
  readonly pullSecret?: string;
  readonly replicas?: number;
  /** The namespaces to work in, if the code names none. */
  readonly watch?: readonly string[];
}

interface Parts extends Sizing {
  readonly account: { readonly name: string; readonly namespace: string };
  readonly webhooks: ReturnType<typeof webhookPartsOf>;
  readonly shard: string | undefined;
}

/** What the container asks for. */
export const RESOURCES = { requests: { cpu: "50m", memory: "128Mi" } };

const GATEWAY_ENV = [
  { name: POD_UID_VARIABLE, valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.uid" } } },
  // An emptyDir outlasts its container's restarts.
  { name: HISTORY_VARIABLE, value: "/tmp/trimtab-history" },
];

// After the drain come the last status writes, the Lease's release and the exit.
const GRACE_AFTER_DRAIN_SECONDS = 5;

/** Without a shard, it runs all objects. */
export function deploymentOf(operator: Operator, parts: Parts): BodyOf<typeof Deployment> {
  const { account, webhooks, shard, pullSecret, replicas = 2 } = parts;
  const { name, leaderElection, drainTimeout = { seconds: 25 } } = describeDeployed(operator);
  const { lingerSeconds = 0, volumes = [] } = webhooks ?? {};
  const drain = toMilliseconds(drainTimeout, "drainTimeout");
  const selector = { matchLabels: selectorOf(name, shard) };
  const labels = { ...selector.matchLabels, ...replicaLabelsOf(name) };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: deploymentNameOf(name, shard), namespace: account.namespace, labels },
    spec: {
      // Where no leader is elected, two must never run at once.
      replicas: leaderElection ? replicas : 1,
      strategy: leaderElection
        ? { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }
        : { type: "Recreate" },
      selector,
      template: {
        metadata: { labels },
        spec: {
          serviceAccountName: account.name,
          ...(pullSecret && { imagePullSecrets: [{ name: pullSecret }] }),
          terminationGracePeriodSeconds: lingerSeconds + Math.ceil(drain / 1000) + GRACE_AFTER_DRAIN_SECONDS,
          enableServiceLinks: false,
          // The user is the image's. OpenShift refuses a Pod that names one.
          securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
          // A standby on the leader's node would go down with it.
          topologySpreadConstraints: [
            {
              maxSkew: 1,
              topologyKey: "kubernetes.io/hostname",
              whenUnsatisfiable: "ScheduleAnyway",
              labelSelector: selector,
            },
          ],
          containers: [containerOf(operator, parts)],
          volumes: [{ name: "tmp", emptyDir: {} }, ...volumes],
        },
      },
    },
  };
}

/** Keeps a drain from taking two of a Deployment's Pods at once. It never blocks one, even of a single replica. */
export function disruptionBudgetOf({ name }: Operator, namespace: string, shard: string | undefined) {
  return {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: deploymentNameOf(name, shard), namespace, labels: labelsOf(name) },
    spec: {
      selector: { matchLabels: selectorOf(name, shard) },
      maxUnavailable: 1,
      unhealthyPodEvictionPolicy: "AlwaysAllow",
    },
  };
}

function containerOf(operator: Operator, { image, webhooks, shard, watch }: Parts): Container {
  const { ports, health } = portsOf(operator, webhooks?.port);
  const probe = (path: string) => ({ httpGet: { path, port: "health" }, timeoutSeconds: 5 });
  return {
    name: "operator",
    image: image ?? `${operator.name}:latest`,
    env: [
      { name: "TRIMTAB_LEADER_ELECTION", value: String(!!describeDeployed(operator).leaderElection) },
      { name: "TRIMTAB_HEALTH_PORT", value: String(health) },
      ...(shard === undefined ? [] : [{ name: "TRIMTAB_SHARD", value: shard }]),
      ...(watch === undefined ? [] : [{ name: "TRIMTAB_NAMESPACES", value: watch.join() }]),
      ...(gatewayPortOf(operator) === undefined ? [] : GATEWAY_ENV),
    ],
    ports,
    // A minute, which is also the time that a starved process has to load.
    livenessProbe: { ...probe("/healthz"), periodSeconds: 10, failureThreshold: 6 },
    readinessProbe: { ...probe("/readyz"), periodSeconds: 2 },
    ...(webhooks && { lifecycle: { preStop: { sleep: { seconds: webhooks.lingerSeconds } } } }),
    resources: RESOURCES,
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    },
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }, ...(webhooks?.mounts ?? [])],
  };
}
