import type { BodyOf, ObjectOf } from "trimtab";
import type { ConfigMap, Job, Service } from "trimtab/kinds";
import type { MiniCluster } from "./resource.ts";

type Cluster = ObjectOf<typeof MiniCluster>;

/** The label of a MiniCluster's Pods, whose value is its name. */
export const LABEL = "hpc.example.com/minicluster";

/** The webhook fills these in, but an object may be older than the webhook. */
export function limitsOf({ spec: { size, minSize = size, maxSize = size } }: Cluster) {
  return { minSize, maxSize };
}

/** Every host that there may ever be, since a workload manager reads the list once, when it starts. */
export function hosts(cluster: Cluster): BodyOf<typeof ConfigMap> {
  const { name, namespace } = cluster.metadata;
  const lines = Array.from(
    { length: limitsOf(cluster).maxSize },
    (_, index) => `${name}-${index}.${name}.${namespace}.svc\n`,
  );
  return { metadata: { name }, data: { hosts: lines.join("") } };
}

/** Gives each Pod its name in DNS, and before it is ready: nodes must meet in order to become so. */
export function service({ metadata: { name } }: Cluster): BodyOf<typeof Service> {
  return {
    metadata: { name },
    spec: { clusterIP: "None", publishNotReadyAddresses: true, selector: { [LABEL]: name } },
  };
}

/**
 * The nodes. An indexed Job can be resized in place if completions and parallelism change together. Its template
 * cannot change, so nothing in that depends on `size`.
 */
export function job(cluster: Cluster): BodyOf<typeof Job> {
  const {
    metadata: { name },
    spec,
  } = cluster;
  const { minSize, maxSize } = limitsOf(cluster);
  const forManager = {
    env: [
      { name: "MINICLUSTER_HOSTS", value: "/etc/minicluster/hosts" },
      { name: "MINICLUSTER_MIN_SIZE", value: `${minSize}` },
      { name: "MINICLUSTER_MAX_SIZE", value: `${maxSize}` },
    ],
    volumeMounts: [{ name: "hosts", mountPath: "/etc/minicluster", readOnly: true }],
  };
  return {
    metadata: { name },
    spec: {
      completionMode: "Indexed",
      completions: spec.size,
      parallelism: spec.size,
      template: {
        metadata: { labels: { [LABEL]: name }, annotations: spec.podAnnotations },
        spec: {
          subdomain: name,
          restartPolicy: "OnFailure",
          containers: spec.containers.map(({ runsManager, ...container }) => ({
            ...container,
            ...(runsManager && forManager),
          })),
          volumes: [{ name: "hosts", configMap: { name } }],
        },
      },
    },
  };
}
