import type { Cluster } from "../cluster/cluster.ts";
import type { ClusterPool } from "../cluster/pool.ts";
import type { Controller, ControllerDefinition } from "../definition/definition.ts";
import type { Identity } from "../definition/identity.ts";
import type { Detector } from "../diagnosis/detector.ts";
import type { Faults } from "../events/faults.ts";
import type { EventStream } from "../events/stream.ts";
import type { Clock } from "../time/clock.ts";

/** What a started operator gives one controller: its loop, its features and its runs. */
export interface ControllerHost {
  readonly definition: ControllerDefinition;
  readonly identity: Identity;
  /** All that run in this operator. */
  readonly controllers: readonly Controller[];
  readonly cluster: Cluster;
  /** The other clusters. */
  readonly pool: ClusterPool;
  readonly events: EventStream;
  readonly faults: Faults;
  readonly detector: Detector;
  readonly clock: Clock;
  nextRunId(): string;
}
