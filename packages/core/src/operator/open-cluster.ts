// An operator's clusters: what their caches watch, and how the health of its own watches is told.
import type { CacheOptions } from "../cache/cache.ts";
import { EVERYWHERE, kindId } from "../cache/key.ts";
import { connect } from "../client/connection.ts";
import { type Middleware, withMiddleware } from "../client/middleware.ts";
import { narrowed, type Selector } from "../client/selector.ts";
import { Cluster } from "../cluster/cluster.ts";
import { ClusterPool, type Connect } from "../cluster/pool.ts";
import { kindsOf } from "../definition/definition.ts";
import { OPERATOR_LABEL } from "../definition/identity.ts";
import { WatchHealth } from "../diagnosis/watch-health.ts";
import { systemClock } from "../time/clock.ts";
import { describeServed, isDispensable } from "./optional-kinds.ts";
import type { Shared } from "./shared.ts";

/** Nothing is watched until a controller asks for a view. */
export function openCluster(
  shared: Shared,
  gates: readonly Middleware[],
  listener: Pick<CacheOptions, "progressed" | "servedChanged">,
): Cluster {
  const { name, definitions, namespaces, partition, connection, closing, events, faults } = shared;
  const watches = new WatchHealth(events, shared.diagnoses);
  const followsNamespaces = namespaces !== undefined && "labels" in namespaces;
  const declared = definitions.flatMap(kindsOf);
  return new Cluster({
    connection,
    closing,
    gates,
    dryRun: shared.dryRun,
    cache: {
      clock: systemClock,
      followsNamespaces,
      namespaces: !namespaces ? [EVERYWHERE] : followsNamespaces ? [] : [...new Set(namespaces)],
      whole: definitions.filter(({ selector }) => !selector && !partition).map(({ kind }) => kind),
      declared,
      // A move to another shard relabels only the children of kinds that are named.
      children: narrowed(
        childrenOf(name),
        definitions.some((it) => it.ownsAnyKind) ? undefined : partition?.selector,
      ),
      ...listener,
      servedProven: (kind, served) => {
        if (
          definitions.some(({ optional }) => optional.has(kindId(kind))) &&
          isDispensable(kind, definitions)
        )
          events.log().info(describeServed(kind, served));
      },
      moved: (store) => watches.noteState(store),
      failed: ({ target }, { type }) => {
        if (type !== "missing") events.instrument?.watchFailed?.(target.kind.kind, type);
      },
      health: (store, fault) => {
        const expected = fault?.type === "missing" && isDispensable(store.target.kind, definitions);
        if (fault && !expected) faults.report(store, fault.error);
        else faults.clear(store);
        watches.noteFault(store, expected ? undefined : fault);
      },
    },
  });
}

/** The clusters that runs ask for. */
export function openPool(
  shared: Shared,
  gates: readonly Middleware[],
  connect = connectorOf(shared),
): ClusterPool {
  const { name, closing, dryRun } = shared;
  return new ClusterPool({ connect, closing, gates, dryRun, clock: systemClock, children: childrenOf(name) });
}

/** A tenant shares the operator's connection. Another cluster gets one of its own. */
export function connectorOf({
  name,
  connection,
  events,
}: Pick<Shared, "name" | "connection" | "events">): Connect {
  return async (access) => {
    if ("user" in access)
      return withMiddleware(connection, [
        { prepare: (request) => ({ ...request, impersonate: access.user }) },
      ]);
    const remote = await connect({ kubeconfig: { text: access.kubeconfig }, userAgent: `${name} (trimtab)` });
    remote.onWarning = (text) => events.warnOnce(text);
    return remote;
  };
}

function childrenOf(operator: string): Selector {
  return { labels: { [OPERATOR_LABEL]: operator } };
}
