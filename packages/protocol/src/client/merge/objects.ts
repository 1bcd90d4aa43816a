// What is said of an object when several replicas know of it, and some may be wrong. No I/O.
import { type ObjectDetail, type ObjectState, subjectKey } from "../../messages/index.ts";
import { latestOfEach } from "./answers.ts";
import { castsDoubt, type Outage } from "./standing.ts";

/** One replica's answer, and how its shard stands if it is the one that speaks for it. */
export interface Account {
  readonly objects: readonly ObjectDetail[];
  readonly shard?: { readonly outage?: Outage | undefined } | undefined;
}

/**
 * The objects that a leader has. Failing those, what was last known: `shown` are the rows that a mirror still has.
 * An object is called gone only while there is no outage, since a replica that does not lead has none of them.
 */
export function mergeObjects(
  accounts: readonly Account[],
  outages: readonly Outage[],
  shown: readonly ObjectState[],
): ObjectDetail[] {
  const living = accounts.flatMap(({ objects, shard }) =>
    (shard ? objects.filter(({ gone }) => !gone) : []).map((detail) =>
      shard?.outage && castsDoubt(shard.outage, detail.object) ? old(detail, shard.outage.since) : detail,
    ),
  );
  const live = living.filter(({ asOf }) => asOf === undefined);
  if (living.length > 0) return latestOfEach(live.length > 0 ? live : living);
  const past = latestOfEach(accounts.flatMap(({ objects }) => objects));
  if (outages.length === 0) return past.map((detail) => ({ ...detail, gone: true }));
  const rows = shown.map((row): ObjectDetail => {
    const detail = past.find((it) => subjectKey(it) === subjectKey(row));
    return old({ related: [], ignored: [], ...detail, ...row, gone: false }, row.asOf);
  });
  return rows.length > 0 ? latestOfEach(rows) : past.map((detail) => old({ ...detail, gone: false }));
}

function old(detail: ObjectDetail, since?: number): ObjectDetail {
  return { ...detail, asOf: since ?? detail.last?.ended ?? 0 };
}
