// An operator's own cluster: what its cache watches, and how the health of those watches is told.
import type { CacheOptions } from "../cache/cache.ts";
import { EVERYWHERE } from "../cache/key.ts";
import type { Middleware } from "../client/middleware.ts";
import { narrowed } from "../client/selector.ts";
import { Cluster } from "../cluster/cluster.ts";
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
      children: narrowed({ labels: { [OPERATOR_LABEL]: name } }, partition?.selector),
      ...listener,
      servedProven: (kind, served) => {
        if (isDispensable(kind, definitions)) events.log().info(describeServed(kind, served));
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
