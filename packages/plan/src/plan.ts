// What a version of an operator would do to a cluster: its real handlers on the live objects, with nothing stored.
import { ApiError, type Kind, type KubeObject, type Operator } from "@trimtab/core";
import { Client, type Connection, keyOf, labelMatcher, withMiddleware } from "@trimtab/core/client";
import { describeOperator } from "@trimtab/core/description";
import { Namespace } from "@trimtab/core/kinds";
import { checkDryRun, isDispensable, kindsOf } from "@trimtab/core/plan";
import {
  type Plan,
  PLAN_FORMAT,
  PLAN_VERSION,
  type PlannedCrd,
  type PlannedWrite,
} from "@trimtab/protocol/plan";
import { type CrdPair, invalidUnder, newProblems, pairOf } from "./crds.ts";
import { suppose } from "./edits.ts";
import { reachOf } from "./reach.ts";
import { Rehearsal } from "./rehearsal.ts";
import { lacksPermission } from "./sandbox/excuses.ts";
import { summarize } from "./summary.ts";

export { EditError } from "./edits.ts";
export { objectionsTo, THRESHOLDS, type Threshold } from "./objections.ts";

/** What to plan. With none of the first three, every object of the operator is. */
export interface PlanOptions {
  readonly namespace?: string | undefined;
  /** A label selector, as kubectl takes it. */
  readonly selector?: string | undefined;
  readonly object?: { readonly kind: Pick<Kind, "apiVersion" | "kind">; readonly name: string } | undefined;
  /** Manifests, which the plan supposes to have been applied first. */
  readonly edits?: readonly object[] | undefined;
  /** Lets handlers reach the network, and start other programs. What they do there really happens. */
  readonly network?: boolean | undefined;
  readonly onProgress?: ((tally: { done: number; total: number }) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * Plans an operator against a cluster.
 *
 * @throws ApiError if the cluster cannot be reached, and EditError for a manifest that names no object of it.
 */
export async function planOperator(
  operator: Operator,
  connection: Connection,
  options: PlanOptions,
): Promise<Plan> {
  const { namespace, selector, object, edits = [], network = false, onProgress, signal } = options;
  const time = Date.now();
  const description = describeOperator(operator);
  const channel = withMiddleware(connection, [{ prepare: checkDryRun }]);
  const client = new Client(channel, { caller: { signal } });
  const unknowns = new Set<string>();
  const forgiving = <T>(what: string, work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => {
      if (!lacksPermission(error)) throw error;
      unknowns.add(`${what} ${(error as Error).message}`);
      return undefined;
    });

  const isInScope = scopeOf(options);
  // Other requests are tried again for half a minute, and a wrong address should be told at once.
  await channel
    .send({ verb: "get", kind: Namespace, name: "default", retry: false, signal })
    .catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.transient) throw error;
    });
  const pairs = (
    await Promise.all(
      operator.resources.map((each) => forgiving("Changes of a CRD are not known.", pairOf(client, each))),
    )
  ).filter((pair) => pair !== undefined);
  const pairFor = ({ group, kind }: Kind): CrdPair | undefined =>
    pairs.find(({ resource }) => resource.group === group && resource.kind === kind);

  const rehearsal: Rehearsal = new Rehearsal({
    operator,
    connection: channel,
    server: connection.server,
    network,
    signal,
    onProgress,
    // An edited object is planned wherever it is.
    isInScope: (each) => isInScope(each) || rehearsal.sandbox.planned.get(each, keyOf(each)) !== undefined,
    supposes(kind) {
      const pair = pairFor(kind);
      // Its objects may be there under another version.
      if (pair) return !pair.installed;
      if (isDispensable(kind, description.controllers) || operator.resources.includes(kind as never))
        return false;
      unknowns.add(
        `The cluster does not serve ${kind.kind} (${kind.apiVersion}), and the operator would wait until it does. ` +
          `The plan supposes that its CRD is installed first, and that no ${kind.kind} exists.`,
      );
      return true;
    },
    checkerOf(kind) {
      const pair = pairFor(kind);
      return pair?.change && ((after, before) => newProblems(pair, after, before));
    },
  });

  const supposed: PlannedWrite[] = [];
  const used = description.controllers.flatMap(kindsOf);
  const isUsed = ({ group, kind }: Kind): boolean =>
    used.some((it) => it.group === group && it.kind === kind);
  const target = {
    sandbox: rehearsal.sandbox,
    kinds: [...used, ...operator.resources.filter((each) => !isUsed(each))],
    namespace: namespace ?? connection.namespace,
    forecast: () => rehearsal.lastForecast,
  };
  for (const [index, manifest] of edits.entries()) {
    const write = await suppose(manifest, index, target);
    if (write) supposed.push(write);
  }

  const { namespaces, shards } = await reachOf(description, rehearsal.sandbox, namespace, unknowns);
  for (const shard of shards) await rehearsal.run({ namespaces, shard });
  const { gaps } = rehearsal;
  for (const { kind } of namespace === undefined || object ? [] : description.controllers) {
    if (kind.scope === "Cluster")
      unknowns.add(`A ${kind.kind} is in no namespace, so what it would do in ${namespace} is left out.`);
  }

  const crds: PlannedCrd[] = [];
  for (const pair of pairs) {
    if (!pair.change) continue;
    const found = invalidUnder(client, pair, { namespace, isInScope });
    crds.push({
      ...pair.change,
      invalid: (await forgiving("Stored objects were not checked against the new CRD.", found)) ?? [],
    });
  }

  const told = summarize([...rehearsal.turns.accounts.values()], description.controllers, shards.length);
  const isIncomplete =
    gaps.size > 0 || told.objects.some(({ end }) => end?.type === "unplanned" && end.reason !== "Paused");
  const plan: Plan = {
    format: PLAN_FORMAT,
    version: PLAN_VERSION,
    operator: operator.name,
    server: connection.server,
    context: connection.context,
    time,
    scope: { namespace, selector, object: object && `${object.kind.kind}/${object.name}` },
    edits: supposed,
    ...told,
    crds,
    incomplete: isIncomplete || undefined,
    unknowns: [...gaps, ...unknowns, ...told.unknowns],
  };
  return JSON.parse(JSON.stringify(plan)) as Plan;
}

function scopeOf({ namespace, selector, object }: PlanOptions): (object: KubeObject) => boolean {
  const hasLabels = labelMatcher(selector);
  return (each) =>
    // As with kubectl, a cluster-scoped object that is named is found whatever the namespace.
    (namespace === undefined || (each.metadata.namespace ?? (object && namespace)) === namespace) &&
    (!object || (each.kind === object.kind.kind && each.metadata.name === object.name)) &&
    hasLabels(each.metadata.labels);
}
