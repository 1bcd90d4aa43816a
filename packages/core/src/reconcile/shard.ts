// Which part of the objects is one Deployment's. The label is stored data.
import type { Selector } from "../client/selector.ts";
import { formatLabels } from "../client/selector.ts";

/** On an object: the shard that runs it. A child has its owner's. */
export const SHARD_LABEL = "trimtab.dev/shard";

/** The shard of the objects that have no such label. */
export const DEFAULT_SHARD = "default";

/** A selector, narrowed to a shard if there is one. */
export function inShard(selector: Selector, shard: string | undefined): Selector {
  if (shard === undefined) return selector;
  const own = shard === DEFAULT_SHARD ? `!${SHARD_LABEL}` : `${SHARD_LABEL}=${shard}`;
  return { ...selector, labels: [formatLabels(selector.labels), own].filter(Boolean).join() };
}

/** The value of the label on what is in a shard. */
export function labelOfShard(shard: string | undefined): string | undefined {
  return shard === DEFAULT_SHARD ? undefined : shard;
}
