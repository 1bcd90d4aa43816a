// The names and labels of an operator's objects. A selector cannot be changed, so neither can these.
import { accountNameOf, labelOfShard } from "@trimtab/core/description";
import { serviceNameOf } from "@trimtab/core/webhook";

/** On an operator's Pods: its name. */
export const RUNS_LABEL = "trimtab.dev/runs";

/** On a shard's Pods. Not `trimtab.dev/shard`, which would assign them to a shard of an operator that reconciles Pods. */
export const RUNS_SHARD_LABEL = "trimtab.dev/runs-shard";

/** The name of the container's port on which its gateway listens. */
export const GATEWAY_PORT_NAME = "gateway";

/** The default shard has the unsharded operator's Deployment, so an apply turns either into the other. */
export function deploymentNameOf(operator: string, shard?: string): string {
  return accountNameOf(operator) + (labelOfShard(shard) === undefined ? "" : `-${shard}`);
}

/** Selects one Deployment's Pods. The component keeps them apart from the application of the same name. */
export function selectorOf(operator: string, shard?: string): Record<string, string> {
  const own = labelOfShard(shard);
  return {
    ...labelsOf(operator),
    "app.kubernetes.io/component": own === undefined ? "operator" : "operator-shard",
    ...(own !== undefined && { [RUNS_SHARD_LABEL]: own }),
  };
}

/** On the Deployments and Pods of all shards. */
export function replicaLabelsOf(operator: string): Record<string, string> {
  return { [RUNS_LABEL]: operator };
}

/** On every generated object but the CRDs. */
export function labelsOf(operator: string): Record<string, string> {
  return { "app.kubernetes.io/name": operator };
}

/** The Service that Prometheus scrapes. */
export function metricsServiceNameOf(operator: string): string {
  return serviceNameOf(operator, "metrics");
}
