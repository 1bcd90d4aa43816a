// Which features a controller has. A job passes them in this order, and the first to intercept it has it.
import type { Feature } from "../controller/loop.ts";
import { clusterLanes } from "../features/cluster-lanes.ts";
import { withHolds } from "../features/holds/feature.ts";
import { type Leadership, whileLeading } from "../features/leadership.ts";
import { parkUntilSynced } from "../features/namespaces/parking.ts";
import { pauses } from "../features/pauses.ts";
import { Presence } from "../features/presence.ts";
import { pacedRollouts } from "../features/rollout/feature.ts";
import { handOverChildren } from "../features/shards/handoff.ts";
import { Vanished } from "../features/vanished.ts";
import type { RunOptions } from "./options.ts";

/** The features of each of an operator's controllers. `leadership` is absent without leader election. */
export function featuresOf({ namespaces, shard }: RunOptions, leadership: Leadership | undefined): Feature[] {
  return [
    (loop) => new Presence(loop, leadership),
    ...(namespaces && "labels" in namespaces ? [parkUntilSynced] : []),
    ...(leadership ? [whileLeading(leadership)] : []),
    pauses,
    (loop) => new Vanished(loop),
    withHolds,
    pacedRollouts,
    ...(shard === undefined ? [] : [handOverChildren(shard)]),
    clusterLanes,
  ];
}
