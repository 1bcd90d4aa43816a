// Which objects must move for every shard to have as many as the next. No I/O.
import type { Charge } from "../cluster/objects.ts";
import { shardOfLabel } from "./names.ts";

/** One object's new shard. */
export interface Move {
  readonly object: Charge;
  readonly to: string;
}

/**
 * The fewest moves after which the shards differ by at most one object, and no object is in another shard. Children
 * are neither moved nor counted. `load` has what earlier kinds gave each shard, breaks ties, and is added to.
 */
export function planMoves(
  objects: readonly Charge[],
  shards: readonly string[],
  load = new Map<string, number>(),
): Move[] {
  const movable = objects.filter(({ isChild }) => !isChild);
  const held = new Map(shards.map((shard) => [shard, [] as Charge[]]));
  const leaving: Charge[] = [];
  for (const object of movable) (held.get(shardOfLabel(object.label) ?? "") ?? leaving).push(object);

  const least = Math.floor(movable.length / shards.length);
  const loadOf = (shard: string) => load.get(shard) ?? 0;
  // What does not divide stays where it saves a move.
  const rank = (members: Charge[]) => (members.length > least ? 0 : 1);
  const quotas = [...held]
    .sort(([a, inA], [b, inB]) => rank(inA) - rank(inB) || loadOf(a) - loadOf(b))
    .map(([shard, members], index) => {
      return { shard, members, quota: least + (index < movable.length % shards.length ? 1 : 0) };
    });

  for (const { shard, members, quota } of quotas) {
    // A move would abort a cleanup that is under way, so those objects are the last to go.
    members.sort((a, b) => Number(!a.deletionTimestamp) - Number(!b.deletionTimestamp));
    for (const object of members.splice(quota)) leaving.push(object);
    load.set(shard, loadOf(shard) + quota);
  }
  return quotas.flatMap(({ shard, members, quota }) =>
    leaving.splice(0, quota - members.length).map((object) => ({ object, to: shard })),
  );
}
