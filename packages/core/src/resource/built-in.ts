// A group's name does not tell who serves it: gateway.networking.k8s.io comes from CRDs, and metrics.k8s.io from
// a server of its own. So the groups are listed.
const GROUPS: ReadonlySet<string> = new Set([
  "",
  "admissionregistration.k8s.io",
  "apiextensions.k8s.io",
  "apiregistration.k8s.io",
  "apps",
  "authentication.k8s.io",
  "authorization.k8s.io",
  "autoscaling",
  "batch",
  "certificates.k8s.io",
  "coordination.k8s.io",
  "discovery.k8s.io",
  "events.k8s.io",
  "flowcontrol.apiserver.k8s.io",
  "internal.apiserver.k8s.io",
  "networking.k8s.io",
  "node.k8s.io",
  "policy",
  "rbac.authorization.k8s.io",
  "resource.k8s.io",
  "scheduling.k8s.io",
  "storage.k8s.io",
  "storagemigration.k8s.io",
]);

/** Whether kube-apiserver itself serves a kind's API group, as opposed to a CRD or an aggregated server. */
export function isBuiltIn(kind: { readonly group: string }): boolean {
  return GROUPS.has(kind.group);
}
