// A chart's values. Each is stated once, and gives its lines of values.yaml, of the schema and of the README.
import type { Operator } from "@trimtab/core";
import { describeDeployed } from "@trimtab/core/description";
import { HISTORY_VARIABLE, POD_UID_VARIABLE } from "@trimtab/protocol/messages";
import { writeYaml } from "@trimtab/yaml";
import { RESOURCES } from "../manifests/deployment.ts";
import { DASHBOARD_LABELS } from "../manifests/monitoring.ts";
import { replicaLabelsOf, selectorOf } from "../manifests/names.ts";
import { SCRAPERS } from "../manifests/network-policy.ts";
import { followsNamespaces, MOST_REPLICAS } from "../manifests/options.ts";
import { metricsPortOf } from "../manifests/ports.ts";

/** One value: its path, its default, its JSON schema and what it does. */
export type Value = readonly [path: string, fallback: unknown, schema: object, description: string];

const TEXT = { type: "string" };
const FLAG = { type: "boolean" };
const MAP = { type: "object" };
const MAPS = { type: "array", items: MAP };
const TEXTS = { type: "object", additionalProperties: TEXT };
const NAME = { type: "string", pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$" };
const NAMES = { type: "array", items: NAME, uniqueItems: true };
// The chart sets these, and RBAC, the probes or the volumes must agree with them.
const OWN_VARIABLES = [
  "TRIMTAB_SHARD",
  "TRIMTAB_NAMESPACES",
  "TRIMTAB_LEADER_ELECTION",
  "TRIMTAB_HEALTH_PORT",
  POD_UID_VARIABLE,
  HISTORY_VARIABLE,
];

/** The values of an operator's chart. It has none for what the operator's code has decided. */
export function valuesOf(operator: Operator, repository: string): Value[] {
  const { name, namespaces, shard, leaderElection, installCrds } = describeDeployed(operator);
  const own = Object.keys({ ...selectorOf(name, "any"), ...replicaLabelsOf(name), ...RELEASE_LABELS });
  const labels = { ...TEXTS, propertyNames: { not: { enum: own } } };
  const named = (schema: object) => ({
    ...MAPS,
    items: { ...MAP, required: ["name"], properties: { name: schema } },
  });
  const when = (holds: boolean, ...values: Value[]) => (holds ? values : []);
  const replicas = { type: "integer", minimum: 0, maximum: leaderElection ? MOST_REPLICAS : 1 };
  const extra = (path: string, what: string, usual = {}): Value[] => [
    [`monitoring.${path}.enabled`, false, FLAG, `Makes ${what}.`],
    [
      `monitoring.${path}.labels`,
      usual,
      labels,
      "More labels for it, such as those by which it is selected.",
    ],
  ];
  // prettier-ignore
  return [
    ["image.repository", repository, { ...TEXT, minLength: 1 }, "The image's name, without a tag."],
    ["image.tag", "", TEXT, "Its tag. With neither a tag nor a digest, it is the version that the chart was made for."],
    ["image.digest", "", { ...TEXT, pattern: "^(sha256:[0-9a-f]{64})?$" }, "Its digest, which decides if it is set."],
    ["image.pullPolicy", "", { enum: ["", "Always", "IfNotPresent", "Never"] }, "If empty, Kubernetes' default."],
    ["imagePullSecrets", [], named(TEXT), "The Secrets with the registry's login, each as { name: NAME }."],
    ["replicas", leaderElection ? 2 : 1, replicas, leaderElection ? "The Pods of each shard. One leads, and the others stand by." : "At most 1, since the operator elects no leader."],
    ["resources", RESOURCES, MAP, "The container's requests and limits."],
    ...when(!namespaces, ["namespaces", [], NAMES, "The namespaces to work in, with no rights in others. If empty, all."]),
    ...when(followsNamespaces(operator), ["bind", [], NAMES, "The namespaces in which the operator gets its rights. It works in those that have its labels."]),
    ...when(shard === undefined, ["shards", [], NAMES, "A Deployment for each of these, and one for the default shard. Empty a shard with trimtab shards spread before you remove it."]),
    ["env", [], named({ ...TEXT, not: { enum: OWN_VARIABLES } }), "More environment variables, as in a container."],
    ["envFrom", [], MAPS, "ConfigMaps and Secrets to take variables from."],
    ["volumes", [], named(TEXT), "More volumes for the Pod."],
    ["volumeMounts", [], named(TEXT), "Where the container mounts them."],
    ["nodeSelector", {}, TEXTS, "The labels that a node must have."],
    ["tolerations", [], MAPS, "The taints that the Pods tolerate."],
    ["affinity", {}, MAP, "The Pods' affinity."],
    ["topologySpreadConstraints", [], MAPS, "If empty, a shard's Pods go to different nodes where they can."],
    ["priorityClassName", "", TEXT, "The Pods' priority class."],
    ["labels", {}, labels, "More labels for the Pods, and for every object but the CRDs."],
    ["annotations", {}, TEXTS, "Annotations for the Deployments."],
    ["podLabels", {}, labels, "More labels for the Pods alone."],
    ["podAnnotations", {}, TEXTS, "Annotations for the Pods."],
    ["serviceAccount.annotations", {}, TEXTS, "Annotations for the ServiceAccount, such as a cloud's identity."],
    ["podDisruptionBudget.enabled", true, FLAG, "Lets a drain take only one Pod of a shard at a time."],
    ...when(operator.resources.length > 0,
      ["crds.install", !installCrds, FLAG, `Installs and upgrades the CRDs. Helm never deletes them.${installCrds ? " This operator installs them itself." : ""}`],
      ["crds.force", false, FLAG, "Upgrades a CRD even if stored objects then lose a field for good."],
      ["userRoles.enabled", true, FLAG, "Makes a view, an edit and an admin ClusterRole for each kind."],
    ),
    ["networkPolicy.enabled", false, FLAG, "Closes every port of the Pods but those of the probes, the webhooks and the metrics."],
    ...when(metricsPortOf(operator) !== undefined,
      ["networkPolicy.metricsFrom", SCRAPERS, { ...MAPS, minItems: 1 }, "The peers that may then scrape the metrics."],
      ...extra("serviceMonitor", "a ServiceMonitor for the Prometheus Operator"),
      ...extra("alerts", "a PrometheusRule with the alerts"),
      ...extra("dashboard", "a ConfigMap with the dashboard, for Grafana's sidecar", DASHBOARD_LABELS),
    ),
  ];
}

/** The labels that say which release an object belongs to, each with its pipeline. */
export const RELEASE_LABELS = {
  "app.kubernetes.io/instance": "$.Release.Name",
  "app.kubernetes.io/managed-by": "$.Release.Service",
};

/** values.yaml, with each description as a comment. */
export function valuesFileOf(values: readonly Value[]): string {
  let earlier: string[] = [];
  const entries = values.map(([path, fallback, , description]) => {
    const parents = path.split(".");
    const key = parents.pop() ?? path;
    const isNew = (_: string, depth: number) =>
      parents.slice(0, depth + 1).some((it, at) => it !== earlier[at]);
    const heads = parents.flatMap((parent, depth) =>
      isNew(parent, depth) ? [`${"  ".repeat(depth)}${parent}:\n`] : [],
    );
    const gap = parents.length === 0 || parents[0] !== earlier[0] ? "\n" : "";
    earlier = parents;
    const entry = `# ${description}\n${writeYaml([{ [key]: fallback }])}`;
    return gap + heads.join("") + entry.replace(/^(?=.)/gm, "  ".repeat(parents.length));
  });
  return entries.join("");
}

/** values.schema.json. It refuses a value that the chart does not have, which would else be ignored in silence. */
export function valuesSchemaOf(values: readonly Value[]): string {
  // As a dependency, a chart is given `global`, and often `enabled`.
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    ...closed({ global: MAP, enabled: FLAG }),
  };
  for (const [path, , own, description] of values) {
    let { properties } = schema;
    const parents = path.split(".");
    const key = parents.pop() ?? path;
    for (const parent of parents) ({ properties } = (properties[parent] ??= closed({})) as typeof schema);
    properties[key] = { description, ...own };
  }
  return `${JSON.stringify(schema, undefined, 2)}\n`;
}

function closed(properties: Record<string, object>) {
  return { type: "object", additionalProperties: false, properties };
}
