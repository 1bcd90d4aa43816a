import { randomBytes } from "node:crypto";
import type { Operator, RunOptions } from "@trimtab/core";
import { formatLabels } from "@trimtab/core/client";
import { describeOperator, isOperator } from "@trimtab/core/description";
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
    await untilInForce(api, username, { role, rules, namespace: kind === "Role" ? namespace : undefined });
  };
  if (options.rules) await grant("Role", name, options.rules);
  if (options.clusterRules) await grant("ClusterRole", `${namespace}.${name}`, options.clusterRules);

  const body = { spec: { expirationSeconds: 86_400 } };
  const { status } = await api.send<{ status: { token: string } }>("POST", `${path}/token`, { body });
  return { token: status.token, username };
}

/** The options that `start` will be given, of those that change what an operator must be allowed to do. */
export type OperatorAccountOptions = Pick<
  RunOptions,
  "namespaces" | "installCrds" | "leaderElection" | "shard" | "webhookServer"
>;

/** Creates a service account with the roles that `trimtab manifests` gives an operator, and waits for them. */
export async function createOperatorAccount(
  api: AdminApi,
  operator: Operator,
  overrides: OperatorAccountOptions,
): Promise<{ token: string; username: string }> {
  if (!isOperator(operator)) throw new TypeError("serviceAccountFor takes what createOperator returned.");
  const set = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const description = describeOperator(operator, Object.fromEntries(set));
  const { namespaces, webhookServer, accountName } = description;
  // Tests that share a plane may run one operator in different namespaces, so each call has its own roles.
  const name = `${accountName}-${randomBytes(4).toString("hex")}`;
  const account = { name, namespace: "default" };
  const { token, username } = await createServiceAccount(api, account);

  let bind: string[] = [];
  if (namespaces && "labels" in namespaces) {
    const path = `/api/v1/namespaces?labelSelector=${encodeURIComponent(formatLabels(namespaces.labels))}`;
    const { items } = await api.send<{ items: { metadata: { name: string; deletionTimestamp?: string } }[] }>(
      "GET",
      path,
    );
    bind = items.flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : [metadata.name]));
  }

  let rules: readonly PolicyRule[] = [];
  const grantee = { account, bind, development: webhookServer?.service?.namespace === undefined };
  for (const object of description.rbac(grantee)) {
    const { name: role = name, namespace } = object.metadata ?? {};
    const scope = namespace ? `/namespaces/${namespace}` : "";
    await api.apply(`/apis/${RBAC}/v1${scope}/${object.kind?.toLowerCase()}s/${role}`, object);
    if ("rules" in object) rules = object.rules as PolicyRule[];
    else await untilInForce(api, username, { role, rules, namespace });
  }
  return { token, username };
}

// The authorizer works from a cache, which lags behind the write.
async function untilInForce(
  api: AdminApi,
  user: string,
  { role, rules, namespace }: { role: string; rules: readonly PolicyRule[]; namespace: string | undefined },
): Promise<void> {
  for (const rule of rules) {
    const spec = { user, ...sampleRequest(rule, namespace) };
    await waitFor((signal) => isAllowed(api, spec, signal), {
      description: `the role ${role} to take effect`,
    });
  }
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
