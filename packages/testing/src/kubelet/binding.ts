// The API server sends an exec to the node that a Pod is bound to. Each namespace that has handlers gets a Node of
// its own, which leads to the process that has them. The Pods of other namespaces stay unbound.
import type { KubeObject } from "@trimtab/core";
import { type AdminApi, StatusError } from "../plane/admin-api.ts";
import { LOOPBACK } from "../process/port.ts";

interface BindablePod extends KubeObject {
  spec: { nodeName?: string; schedulingGates?: object[] };
  status?: { phase?: string };
}

/** Has the API server reach a namespace's Pods, those that exist and those to come, at a port on loopback. */
export async function registerNode(api: AdminApi, namespace: string, port: number): Promise<void> {
  const name = nodeOf(namespace);
  // The taint keeps the DaemonSets of other tests off it.
  const spec = { taints: [{ key: "testing.trimtab/simulated", effect: "NoSchedule" }] };
  const status = {
    addresses: [{ type: "InternalIP", address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  };
  await api.send("POST", "/api/v1/nodes", { body: { metadata: { name }, spec, status } }).catch(unlessOutrun);
  await api.send("PATCH", `/api/v1/nodes/${name}/status`, {
    body: { status },
    contentType: "application/merge-patch+json",
  });
  const { items } = await api.send<{ items: BindablePod[] }>("GET", `/api/v1/namespaces/${namespace}/pods`);
  for (const pod of items.filter(isBindable)) await bind(api, pod);
}

/**
 * Does for one Pod what a scheduler and a kubelet would: binds it before it is reported on, and lets it go when it is
 * deleted. Says whether it has changed the Pod.
 */
export async function tendBinding(api: AdminApi, pod: BindablePod): Promise<boolean> {
  const { namespace = "", name, uid, deletionGracePeriodSeconds } = pod.metadata;
  if (pod.spec.nodeName === nodeOf(namespace) && deletionGracePeriodSeconds) {
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    await api
      .send("DELETE", path, { body: { gracePeriodSeconds: 0, preconditions: { uid } } })
      .catch(unlessOutrun);
    return true;
  }
  const isNew = isBindable(pod) && (pod.status?.phase ?? "Pending") === "Pending";
  return isNew && (await api.find(`/api/v1/nodes/${nodeOf(namespace)}`)) !== undefined && bind(api, pod);
}

function isBindable({ metadata, spec }: BindablePod): boolean {
  return !spec.nodeName && !spec.schedulingGates?.length && !metadata.deletionTimestamp;
}

function bind(api: AdminApi, { metadata: { namespace = "", name, uid } }: BindablePod): Promise<boolean> {
  const body = { metadata: { name, uid }, target: { kind: "Node", name: nodeOf(namespace) } };
  return api
    .send("POST", `/api/v1/namespaces/${namespace}/pods/${name}/binding`, { body })
    .then(() => true, unlessOutrun);
}

function nodeOf(namespace: string): string {
  return `simulated-${namespace}`;
}

// The object has changed, or it or its namespace is going.
function unlessOutrun(error: unknown): false {
  if (error instanceof StatusError && error.status < 500) return false;
  throw error;
}
