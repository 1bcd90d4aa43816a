// An operator's own cluster: what its cache watches, and how the health of those watches is told.
import type { CacheOptions } from "../cache/cache.ts";
import { EVERYWHERE } from "../cache/view.ts";
import { narrowed } from "../client/selector.ts";
import { Cluster, type ClusterOptions } from "../cluster/cluster.ts";
import type { ControllerDefinition } from "../definition/definition.ts";
import { OPERATOR_LABEL, type Partition } from "../definition/identity.ts";
import type { Diagnoses } from "../diagnosis/diagnoses.ts";
import { WatchHealth } from "../diagnosis/watch-health.ts";
import type { Faults } from "../events/faults.ts";
import type { EventStream } from "../events/stream.ts";
import { systemClock } from "../time/clock.ts";
import { describeServed, isDispensable } from "./optional-kinds.ts";
import type { RunOptions } from "./options.ts";

/** What the cluster needs of its operator. */
export interface ClusterHost
  extends Pick<ClusterOptions, "connection" | "closing" | "gates">, Pick<RunOptions, "namespaces"> {
  readonly name: string;
  readonly definitions: readonly ControllerDefinition[];
  readonly partition: Partition | undefined;
  readonly events: EventStream;
  readonly faults: Faults;
  readonly diagnoses: Diagnoses;
  readonly progressed: CacheOptions["progressed"];
  readonly servedChanged: CacheOptions["servedChanged"];
}

/** Nothing is watched until a controller asks for a view. */
export function openCluster(host: ClusterHost): Cluster {
  const { name, definitions, namespaces, partition, events, faults } = host;
  const watches = new WatchHealth(events, host.diagnoses);
  const followsNamespaces = namespaces !== undefined && "labels" in namespaces;
  return new Cluster({
    ...host,
    cache: {
      clock: systemClock,
      followsNamespaces,
      namespaces: !namespaces ? [EVERYWHERE] : followsNamespaces ? [] : [...new Set(namespaces)],
      whole: definitions.filter(({ selector }) => !selector && !partition).map(({ kind }) => kind),
      children: narrowed({ labels: { [OPERATOR_LABEL]: name } }, partition?.selector),
      progressed: host.progressed,
      servedChanged: host.servedChanged,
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
