// Which features a controller has. A job passes them in this order, and the first to intercept it has it.
import type { Feature } from "../controller/loop.ts";
import { withHolds } from "../features/holds/feature.ts";
import { whileLeading } from "../features/leadership.ts";
import { parkUntilSynced } from "../features/namespaces/parking.ts";
import { pauses } from "../features/pauses.ts";
import { handOverChildren } from "../features/shards/handoff.ts";
import { Vanished } from "../features/vanished.ts";

/** What decides about the features. */
export interface FeatureOptions {
  readonly followsNamespaces: boolean;
  /** Absent without leader election. */
  readonly leads: (() => boolean) | undefined;
  readonly shard: string | undefined;
}

/** The features of each of an operator's controllers. */
export function featuresOf({ followsNamespaces, leads, shard }: FeatureOptions): Feature[] {
  return [
    ...(followsNamespaces ? [parkUntilSynced] : []),
    ...(leads ? [whileLeading(leads)] : []),
    pauses,
    (loop) => new Vanished(loop),
    withHolds,
    ...(shard === undefined ? [] : [handOverChildren(shard)]),
  ];
}
