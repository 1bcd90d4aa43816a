// Which part of the objects is one Deployment's. The label is stored data.
import { DEFAULT_SHARD } from "@trimtab/protocol/record";
import type { Partition } from "../../definition/identity.ts";

/** On an object: the shard that runs it. A child has its owner's. */
export const SHARD_LABEL = "trimtab.dev/shard";

export { DEFAULT_SHARD };

/** A shard's objects. Without a shard, there is no part to keep to. */
export function partitionOf(shard: string | undefined): Partition | undefined {
  if (shard === undefined) return undefined;
  const selector = shard === DEFAULT_SHARD ? `!${SHARD_LABEL}` : `${SHARD_LABEL}=${shard}`;
  return { selector, labels: { [SHARD_LABEL]: labelOfShard(shard) } };
}

/** The value of the label on what is in a shard. */
export function labelOfShard(shard: string | undefined): string | undefined {
  return shard === DEFAULT_SHARD ? undefined : shard;
}
