// The least that an operator must be allowed to do, as the objects that allow it.
import { isSameKind } from "../children/rules/inventory.ts";
import { leaseNameOf, leaseNamespaceOf } from "../election/options.ts";
import type { ClusterRole, ClusterRoleBinding, Role, RoleBinding } from "../kinds/access.ts";
import { CustomResourceDefinition, Event, Lease, Namespace, Pod, ServiceAccount } from "../kinds/index.ts";
import { type ControllerDefinition, definitionOf, hasChildren } from "../definition/definition.ts";
import { type BodyOf, qualifiedPlural } from "../resource/kind.ts";
import type { Resource } from "../resource/resource.ts";
import { sensitiveFieldsOf } from "../resource/sensitive.ts";
import { explainRules } from "./explain-rules.ts";
import { webhooksOf, type OperatorOptions } from "./options.ts";
import type { Rule } from "./rule.ts";
import { webhookRules } from "./webhook-rules.ts";

const GROUP = "rbac.authorization.k8s.io";
const READ = ["get", "list", "watch"];
const VERB_ORDER = [...READ, "create", "update", "patch", "delete"];

/** A role or a binding. */
export type RbacObject = BodyOf<
  typeof Role | typeof ClusterRole | typeof RoleBinding | typeof ClusterRoleBinding
>;

/** Who is to get an operator's permissions. */
export interface Grantee {
  readonly account: { readonly name: string; readonly namespace: string };
  /** For an operator that follows namespaces by label: those in which to bind its role. */
  readonly bind?: readonly string[];
  /** The shards that share the account, each with a Lease of its own. */
  readonly shards?: readonly string[];
  /** It runs outside the cluster, so its webhooks have no Service and no Secret. */
  readonly development?: boolean;
}

/** The name of an operator's account and roles. The suffix keeps one named `view` off Kubernetes' own role. */
export function accountNameOf(operator: string): string {
  return `${operator}-operator`;
}

/** The ClusterRole that is bound in each namespace which an operator follows by label. */
export function namespacedRoleOf(account: string): string {
  return `${account}-namespaced`;
}

/** An operator's roles, each followed by its bindings. The order of its declarations changes nothing. */
export function rbacOf(
  options: OperatorOptions,
  resources: readonly Resource[],
  { account, bind = [], development = false, shards = [] }: Grantee,
): RbacObject[] {
  const { namespaces } = options;
  const follows = namespaces !== undefined && "labels" in namespaces;
  const rules = [...options.controllers.map(definitionOf).flatMap(rulesOf), ...(options.rules ?? [])];
  if (options.plugins?.some((plugin) => plugin["~pauses"]))
    rules.push(...options.controllers.map(({ kind }) => ({ kind, verbs: ["patch"] })));
  if (options.plugins?.some((plugin) => plugin["~explains"]))
    rules.push(...options.controllers.map(definitionOf).flatMap(explainRules));
  // A rollout counts a workload's Pods itself, once a handler has deleted one.
  if (options.controllers.some((controller) => definitionOf(controller).rollout)) {
    for (const { namespaces } of rules.filter(removesPods))
      rules.push({ kind: Pod, verbs: ["list"], namespaces });
  }
  const { leaderElection } = options;
  if (leaderElection) {
    const names = [options.shard, ...shards].map((shard) => leaseNameOf(options.name, leaderElection, shard));
    const namespace = leaseNamespaceOf(leaderElection, account.namespace);
    rules.push({ kind: Lease, names, namespaces: [namespace], verbs: [...READ, "create", "patch"] });
  }
  const webhooks = webhooksOf(options);
  if (webhooks) rules.push(...webhookRules(options, webhooks, account.namespace, development));
  if (follows) rules.push({ kind: Namespace, verbs: ["list", "watch"] });
  if (options.installCrds && resources.length > 0) {
    // A create by server-side apply has a name, so even that can be limited to the operator's own.
    const names = resources.map(qualifiedPlural);
    rules.push({ kind: CustomResourceDefinition, verbs: ["create", "patch"], names });
  }

  const everywhere: Rule[] = [];
  const followed: Rule[] = [];
  const byNamespace = new Map<string, Rule[]>();
  for (const rule of rules) {
    const where = rule.kind.scope === "Cluster" ? undefined : (rule.namespaces ?? namespaces);
    if (!where) everywhere.push(rule);
    else if ("labels" in where) followed.push(rule);
    else for (const name of where) byNamespace.set(name, [...(byNamespace.get(name) ?? []), rule]);
  }

  const grant = (name: string, granted: Rule[], namespace?: string, boundIn = [namespace]): RbacObject[] => {
    if (granted.length === 0) return [];
    const kind = namespace ? "Role" : "ClusterRole";
    const head = (kind: string, namespace?: string) => ({
      apiVersion: `${GROUP}/v1`,
      kind,
      metadata: { name, ...(namespace && { namespace }), labels: { "app.kubernetes.io/name": options.name } },
    });
    const bindings = boundIn.map((place) => ({
      ...head(place ? "RoleBinding" : "ClusterRoleBinding", place),
      roleRef: { apiGroup: GROUP, kind, name },
      subjects: [{ kind: "ServiceAccount", name: account.name, namespace: account.namespace }],
    }));
    return [{ ...head(kind, namespace), rules: policyOf(granted) }, ...bindings] as RbacObject[];
  };
  return [
    ...grant(account.name, everywhere),
    ...grant(namespacedRoleOf(account.name), followed, undefined, sorted(bind)),
    ...sorted(byNamespace.keys()).flatMap((name) => grant(account.name, byNamespace.get(name) ?? [], name)),
  ];
}

function rulesOf(definition: ControllerDefinition): Rule[] {
  const { kind, owns, reads, writes, watches, handlers, finalizer, takeOver } = definition;
  const isOwner = hasChildren(definition);
  // A child that no owner reference can reach is removed by a finalizer.
  const hasFinalizer =
    handlers.finalize !== undefined || finalizer !== undefined || takeOver.finalizers.length > 0 || isOwner;
  // The fields that a secret was copied to are noted in an annotation of the object.
  const notesCopies =
    (definition.managesStatus || writes.length > 0) &&
    [kind, ...reads, ...writes].some((each) => sensitiveFieldsOf(each).length > 0);
  return [
    { kind, verbs: hasFinalizer || notesCopies || definition.rollout ? [...READ, "patch"] : READ },
    { kind, subresource: "status", verbs: ["patch"] },
    ...(isOwner ? [{ kind, subresource: "finalizers", verbs: ["update"] }] : []),
    ...owns.map((kind) => ({ kind, verbs: [...READ, "create", "patch", "delete"] })),
    ...reads.map((kind) => ({ kind, verbs: READ })),
    ...writes.map((kind) => ({ kind, verbs: [...READ, "patch"] })),
    ...watches.map(({ kind }) => ({ kind, verbs: ["list", "watch"] })),
    ...(definition.clusters.includes("serviceAccount")
      ? [
          { kind: ServiceAccount, verbs: ["impersonate"] },
          { kind: Namespace, verbs: ["get"] },
        ]
      : []),
    {
      kind: Event,
      verbs: ["get", "create", "patch"],
      // That is where Kubernetes keeps the Events of cluster-scoped objects.
      namespaces: kind.scope === "Cluster" ? ["default"] : undefined,
    },
  ];
}

function removesPods({ kind, subresource, verbs }: Rule): boolean {
  if (!isSameKind(kind, Pod)) return false;
  return subresource === "eviction" || (!subresource && verbs.includes("delete"));
}

// One rule for each resource, so that a new permission is a small diff.
function policyOf(rules: readonly Rule[]) {
  const merged = new Map<string, { group: string; resource: string; names: string[]; verbs: string[] }>();
  for (const { kind, subresource, verbs, names: given = [] } of rules) {
    const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural;
    const names = sorted(given);
    const key = [kind.group, resource, JSON.stringify(names)].join(" ");
    const earlier = merged.get(key)?.verbs ?? [];
    merged.set(key, { group: kind.group, resource, names, verbs: [...earlier, ...verbs] });
  }
  return [...merged]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { group, resource, names, verbs }]) => ({
      apiGroups: [group],
      resources: [resource],
      ...(names.length > 0 && { resourceNames: names }),
      verbs: [...new Set([...VERB_ORDER.filter((verb) => verbs.includes(verb)), ...sorted(verbs)])],
    }));
}

function sorted(words: Iterable<string>): string[] {
  return [...new Set(words)].sort();
}
