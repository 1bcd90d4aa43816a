import type { ControllerInfo } from "@trimtab/protocol";
import { describeAsOf } from "@trimtab/protocol/wording";
import { useNow, useSession } from "../live/hooks.ts";
import { formatNumber } from "../parts/format.ts";
import { lookOf, OBJECT_STATES, StateBadge, stateOf, type State } from "../parts/state.tsx";
import { objectsHref, runsHref } from "../route.ts";

type Counts = Map<State, number>;

/** A controller's objects by state. Those that may be old are counted apart. */
export function Census({ controller: { name, kind, concurrency } }: { controller: ControllerInfo }) {
  const { mirror, liveness } = useSession();
  const now = useNow();
  const live: Counts = new Map();
  const old: Counts = new Map();
  let oldest = Infinity;
  for (const row of mirror.objects.values()) {
    if (row.controller !== name) continue;
    const { asOf } = row;
    const [counts, state] = [asOf === undefined ? live : old, stateOf(row)];
    counts.set(state, (counts.get(state) ?? 0) + 1);
    oldest = Math.min(oldest, asOf ?? oldest);
  }
  const { running = 0 } = mirror.queues.get(name) ?? {};
  const shards = new Set(mirror.replicas.map(({ shard }) => shard)).size;
  const isLive = liveness.outages.length === 0;
  return (
    <div className="census">
      <div className="counts">
        <Tally counts={live} controller={name} />
        {old.size > 0 && (
          <div className="counts" data-old>
            <Tally counts={old} controller={name} />
            <span className="as-of">{describeAsOf(oldest, now)}</span>
          </div>
        )}
        {live.size + old.size === 0 && (
          <span className="muted">
            {isLive
              ? `No ${kind.kind} has run yet. Apply one with kubectl, and it appears here.`
              : "Its objects are not known."}
          </span>
        )}
        <span className="facts">
          {isLive && (
            <span>
              {running} of {concurrency * shards} running
            </span>
          )}
          <a href={runsHref(undefined, { controller: name })}>Reconciles of {name}</a>
        </span>
      </div>
      <div className="shares" aria-hidden>
        {statesIn(live).map((state) => (
          <span key={state} className={lookOf(state).tone} style={{ flexGrow: live.get(state) }} />
        ))}
        {old.size > 0 && (
          <span className="unknown" style={{ flexGrow: [...old.values()].reduce((sum, it) => sum + it) }} />
        )}
      </div>
    </div>
  );
}

function Tally({ counts, controller }: { counts: Counts; controller: string }) {
  return statesIn(counts).map((state) => (
    <a key={state} className="quiet" href={objectsHref({ controller, state })}>
      <strong>{formatNumber(counts.get(state) ?? 0)}</strong> <StateBadge state={state} />
    </a>
  ));
}

// An object whose only run was cut short has a state that no filter lists, and is counted all the same.
function statesIn(counts: Counts): State[] {
  const rankOf = (state: State): number => OBJECT_STATES.findIndex((it) => it === state);
  return [...counts.keys()].sort((left, right) => rankOf(right) - rankOf(left));
}
