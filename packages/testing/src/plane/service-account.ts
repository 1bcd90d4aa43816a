import { randomBytes } from "node:crypto";
import { waitFor } from "../wait/wait-for.ts";
import type { AdminApi } from "./admin-api.ts";

const RBAC = "rbac.authorization.k8s.io";

/** One RBAC rule, as in a Role. */
export interface PolicyRule {
  readonly verbs: readonly string[];
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
}

/** What a new service account may do. */
export interface ServiceAccountOptions {
  /** Where it lives, and its kubeconfig's namespace. `default` if left out. */
  readonly namespace?: string;
  /** Random if left out. Asking for a name again gives a new token, and replaces the lists of rules given. */
  readonly name?: string;
  /** Granted in its namespace. */
  readonly rules?: readonly PolicyRule[];
  /** Granted everywhere. */
  readonly clusterRules?: readonly PolicyRule[];
}

/** Creates a service account with its roles, and waits until they are in force. The token lasts a day. */
export async function createServiceAccount(
  api: AdminApi,
  options: ServiceAccountOptions,
): Promise<{ token: string; username: string }> {
  const { namespace = "default", name = `test-${randomBytes(4).toString("hex")}` } = options;
  const username = `system:serviceaccount:${namespace}:${name}`;
  const inNamespace = `/namespaces/${encodeURIComponent(namespace)}`;
  const path = `/api/v1${inNamespace}/serviceaccounts/${encodeURIComponent(name)}`;
  await api.apply(path, { apiVersion: "v1", kind: "ServiceAccount", metadata: { name } });

  const grant = async (kind: "Role" | "ClusterRole", role: string, rules: readonly PolicyRule[]) => {
    const root = `/apis/${RBAC}/v1${kind === "Role" ? inNamespace : ""}/${kind.toLowerCase()}`;
    const head = { apiVersion: `${RBAC}/v1`, metadata: { name: role } };
    await api.apply(`${root}s/${role}`, { ...head, kind, rules });
    await api.apply(`${root}bindings/${role}`, {
      ...head,
      kind: `${kind}Binding`,
      roleRef: { apiGroup: RBAC, kind, name: role },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    });
    // The authorizer works from a cache, which lags behind the write.
    for (const rule of rules) {
      const spec = { user: username, ...sampleRequest(rule, kind === "Role" ? namespace : undefined) };
      await waitFor((signal) => isAllowed(api, spec, signal), {
        description: `${kind} ${role} to take effect`,
      });
    }
  };
  if (options.rules) await grant("Role", name, options.rules);
  if (options.clusterRules) await grant("ClusterRole", `${namespace}.${name}`, options.clusterRules);

  const body = { spec: { expirationSeconds: 86_400 } };
  const { status } = await api.send<{ status: { token: string } }>("POST", `${path}/token`, { body });
  return { token: status.token, username };
}

function sampleRequest(rule: PolicyRule, namespace: string | undefined): object {
  const verb = rule.verbs[0];
  if (rule.nonResourceURLs?.length) return { nonResourceAttributes: { verb, path: rule.nonResourceURLs[0] } };
  const [resource, subresource] = rule.resources?.[0]?.split("/") ?? [];
  const [group, name] = [rule.apiGroups?.[0], rule.resourceNames?.[0]];
  return { resourceAttributes: { verb, group, resource, subresource, name, namespace } };
}

async function isAllowed(api: AdminApi, spec: object, signal: AbortSignal): Promise<boolean> {
  const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
  const { status } = await api.send<{ status: { allowed: boolean } }>("POST", path, {
    body: { spec },
    signal,
  });
  return status.allowed;
}
