// Everything that a cluster needs to run an operator.
import type { BodyOf, Operator } from "@trimtab/core";
import { accountNameOf, rbacOf, toMilliseconds } from "@trimtab/core/internal";
import type { Deployment } from "@trimtab/core/kinds";
import { crdsOf } from "../project/crds.ts";

/** What the operator's code does not say. */
export interface Placement {
  readonly image?: string;
  /** One that exists. Without it, the operator gets a namespace of its own. */
  readonly namespace?: string;
  readonly bind?: readonly string[];
}

/** The objects of one file. */
export interface Manifest {
  readonly file: string;
  readonly objects: readonly object[];
}

// After the drain come the last status writes, and the exit.
const GRACE_AFTER_DRAIN_SECONDS = 5;

/** The operator's ServiceAccount. */
export function accountOf({ name }: Operator, { namespace }: Placement): { name: string; namespace: string } {
  return { name: accountNameOf(name), namespace: namespace ?? `${name.slice(0, 56)}-system` };
}

/** The manifests, in an order in which they can be applied. */
export function manifestsOf(operator: Operator, placement: Placement): Manifest[] {
  const account = accountOf(operator, placement);
  const labels = { "app.kubernetes.io/name": operator.name };
  const namespace = {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: {
      name: account.namespace,
      labels: { ...labels, "pod-security.kubernetes.io/enforce": "restricted" },
    },
  };
  const serviceAccount = { apiVersion: "v1", kind: "ServiceAccount", metadata: { ...account, labels } };
  const rbac = rbacOf(operator["~options"], operator.resources, { account, bind: placement.bind });
  return [
    ...crdsOf(operator).map((crd) => ({ file: `crds/${crd.metadata.name}.yaml`, objects: [crd] })),
    // `kubectl delete -k` must not take a namespace that others use.
    ...(placement.namespace === undefined ? [{ file: "namespace.yaml", objects: [namespace] }] : []),
    { file: "rbac.yaml", objects: [serviceAccount, ...rbac] },
    { file: "deployment.yaml", objects: [deploymentOf(operator, placement)] },
  ];
}

/** The kustomization of some manifests. It sets no namespace, which would move every Role into that one. */
export function kustomizationOf(manifests: readonly Manifest[]): Manifest {
  const resources = manifests.map(({ file }) => file);
  const kustomization = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources };
  return { file: "kustomization.yaml", objects: [kustomization] };
}

function deploymentOf(operator: Operator, placement: Placement): BodyOf<typeof Deployment> {
  const account = accountOf(operator, placement);
  // The component keeps these Pods apart from those of the application that the operator is named after.
  const labels = () => ({
    "app.kubernetes.io/name": operator.name,
    "app.kubernetes.io/component": "operator",
  });
  const drain = toMilliseconds(operator["~options"].drainTimeout ?? { seconds: 25 }, "drainTimeout");
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { ...account, labels: labels() },
    spec: {
      // No leader is elected, so two must never run at once.
      replicas: 1,
      strategy: { type: "Recreate" },
      selector: { matchLabels: labels() },
      template: {
        metadata: { labels: labels() },
        spec: {
          serviceAccountName: account.name,
          terminationGracePeriodSeconds: Math.ceil(drain / 1000) + GRACE_AFTER_DRAIN_SECONDS,
          enableServiceLinks: false,
          // The user is the image's. OpenShift refuses a Pod that names one.
          securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
          containers: [
            {
              name: "operator",
              image: placement.image ?? `${operator.name}:latest`,
              resources: { requests: { cpu: "50m", memory: "128Mi" } },
              securityContext: {
                allowPrivilegeEscalation: false,
                readOnlyRootFilesystem: true,
                capabilities: { drop: ["ALL"] },
              },
              terminationMessagePolicy: "FallbackToLogsOnError",
              volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
            },
          ],
          volumes: [{ name: "tmp", emptyDir: {} }],
        },
      },
    },
  };
}
