// The shards that objects are to be spread over.
import { DEFAULT_SHARD } from "@trimtab/core/description";
import { Failure, UsageError } from "../failure.ts";
import type { Fleet } from "./fleet.ts";

/** What the user says of them. */
export interface ShardChoice {
  readonly shards?: readonly string[];
  readonly remove?: readonly string[];
  readonly force?: boolean;
}

/** The default shard, and those named or else found. Unless forced, it refuses one that would not run its objects. */
export async function targetsOf(
  fleet: Fleet,
  { shards, remove = [], force }: ShardChoice,
): Promise<string[]> {
  const isKept = (shard: string) => !remove.includes(shard);
  // One that is deployed and down is refused below. Emptying it unasked would move a whole shard's objects.
  const others = shards ?? [
    ...(await fleet.expected()),
    ...(await running(fleet, (await fleet.leased()).filter(isKept))),
  ];
  const targets = [...new Set([DEFAULT_SHARD, ...[...others].sort()])].filter(isKept);
  if (targets.length === 0) throw new UsageError("No shard would be left. Keep one out of --remove.");
  if (force) return targets;

  const unsharded = (await fleet.deployed()).find(({ shard }) => shard === undefined);
  if (unsharded && targets.some((shard) => shard !== DEFAULT_SHARD)) {
    throw new Failure(
      `Nothing was moved: the Deployment ${unsharded.name} runs all objects, whatever their shard.`,
      "Apply what `trimtab manifests --shards` generates first, and wait for the rollout.",
    );
  }
  const up = await running(fleet, targets);
  const down = targets.filter((shard) => !up.includes(shard));
  if (down.length === 0) return targets;
  throw new Failure(
    `Nothing was moved, because these shards are not running: ${down.join(", ")}.`,
    `Their Leases were looked for in ${fleet.leaseNamespace}. If the operator is elsewhere, add --namespace.`,
    `Start them, leave them out with --remove ${down.join()}, or add --force.`,
  );
}

async function running(fleet: Fleet, shards: readonly string[]): Promise<string[]> {
  const answers = await Promise.all(shards.map((shard) => fleet.isRunning(shard)));
  return shards.filter((_, index) => answers[index]);
}
