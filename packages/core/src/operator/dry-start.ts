// An operator's controllers alone, as a plan runs them: with no Lease, webhook, plugin, CRD install or Event.
import { setMaxListeners } from "node:events";
import { planning } from "../client/dry-run-guard.ts";
import type { Channel } from "../client/request.ts";
import type { Connect } from "../cluster/pool.ts";
import type { Feature } from "../controller/loop.ts";
import { definitionOf } from "../definition/definition.ts";
import { Interruption } from "../definition/outcome.ts";
import { Diagnoses } from "../diagnosis/diagnoses.ts";
import { Faults } from "../events/faults.ts";
import type { EventStream } from "../events/stream.ts";
import { withHolds } from "../features/holds/feature.ts";
import { partitionOf } from "../features/shards/label.ts";
import { systemClock as clock } from "../time/clock.ts";
import { Controllers } from "./controllers.ts";
import { openCluster, openPool } from "./open-cluster.ts";
import type { Operator } from "./operator.ts";
import type { RunOptions } from "./options.ts";

/** What a dry start is made from. */
export interface DryStart extends Pick<RunOptions, "namespaces" | "shard"> {
  readonly operator: Operator;
  /** It must store nothing. */
  readonly channel: Channel;
  /** Gives the same for what `ctx.cluster` asks for. */
  readonly connect: Connect;
  readonly events: EventStream;
  /** Decides which objects run. */
  readonly feature: Feature;
}

// Holds are taken and let go in runs. Their sweep belongs to no object, and is not begun.
const holdsInRuns: Feature = (loop) => ({ ...withHolds(loop), begun: undefined });

/** Runs the controllers, with `ctx.dryRun` true, for as long as `until` takes. */
export async function runDry(start: DryStart, until: () => Promise<void>): Promise<void> {
  const { operator, channel, events, feature, namespaces, shard } = start;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const shared = {
    name: operator.name,
    definitions: operator.controllers.map(definitionOf),
    namespaces,
    partition: partitionOf(shard),
    instance: `plan${shard === undefined ? "" : `-${shard}`}`,
    connection: channel,
    closing: closing.signal,
    events,
    faults: new Faults(events, clock),
    diagnoses: new Diagnoses(events, clock),
    dryRun: true,
  };
  const cluster = openCluster(shared, [], { progressed: () => controllers.advance() });
  const pool = openPool(shared, [], start.connect);
  const features = [feature, holdsInRuns];
  const controllers = new Controllers({ ...shared, cluster, pool, features, progressed: () => undefined });
  const client = cluster.client({ fieldManager: operator.name, caller: { signal: closing.signal } });
  try {
    await planning.run(client, () => {
      controllers.start();
      return until();
    });
  } finally {
    const stopped = new Interruption("cancelled", "Stopped", "The plan was stopped");
    controllers.interrupt(stopped);
    closing.abort(stopped);
    await controllers.drain();
    shared.diagnoses.close();
    cluster.cache.stop();
  }
}
