// Everything that a cluster needs to run an operator.
import type { Operator } from "@trimtab/core";
import { DEFAULT_SHARD, describeDeployed, describeOperator } from "@trimtab/core/description";
import { deployedCrdsOf } from "../project/crds.ts";
import { deploymentOf, type Sizing } from "./deployment.ts";
import { replicaLabelsOf } from "./names.ts";
import { webhookPartsOf } from "./webhooks.ts";

/** What the operator's code does not say. */
export interface Placement extends Sizing {
  /** One that exists. Without it, the operator gets a namespace of its own. */
  readonly namespace?: string;
  readonly bind?: readonly string[];
  /** The default shard is added to these. Without them, one Deployment runs all objects. */
  readonly shards?: readonly string[];
}

/** The objects of one file. */
export interface Manifest {
  readonly file: string;
  readonly objects: readonly object[];
}

/** The name of a shard's file, from which the shard can be read. */
export const SHARD_FILE = /^shard-(.+)\.yaml$/;

/** The operator's ServiceAccount. */
export function accountOf(operator: Operator, { namespace }: Placement): { name: string; namespace: string } {
  const description = describeOperator(operator);
  return { name: description.accountName, namespace: description.home(namespace) };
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
  const { bind, shards } = placement;
  const rbac = describeDeployed(operator).rbac({ account, bind, shards });
  const webhooks = webhookPartsOf(operator, account.namespace, replicaLabelsOf(operator.name));
  const deployment = (shard?: string) => deploymentOf(operator, { ...placement, account, webhooks, shard });
  const others = [...new Set(shards)].filter((shard) => shard !== DEFAULT_SHARD).sort();
  const isOwnNamespace =
    (placement.namespace ?? describeOperator(operator).webhookServer?.service?.namespace) === undefined;
  return [
    ...deployedCrdsOf(operator, account.namespace).map((crd) => ({
      file: `crds/${crd.metadata.name}.yaml`,
      objects: [crd],
    })),
    // `kubectl delete -k` must not take a namespace that others use.
    ...(isOwnNamespace ? [{ file: "namespace.yaml", objects: [namespace] }] : []),
    { file: "rbac.yaml", objects: [serviceAccount, ...rbac] },
    { file: "deployment.yaml", objects: [deployment(shards && DEFAULT_SHARD)] },
    ...others.map((shard) => ({ file: `shard-${shard}.yaml`, objects: [deployment(shard)] })),
    // Last, so that when they are deleted the operator has lost the permission to make them again.
    ...(webhooks ? [{ file: "webhooks.yaml", objects: webhooks.objects }] : []),
  ];
}

/** The kustomization of some manifests. It sets no namespace, which would move every Role into that one. */
export function kustomizationOf(manifests: readonly Manifest[]): Manifest {
  const resources = manifests.map(({ file }) => file);
  const kustomization = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources };
  return { file: "kustomization.yaml", objects: [kustomization] };
}
