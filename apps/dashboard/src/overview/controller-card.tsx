import { describeDelay, type ControllerInfo, type Sample } from "@trimtab/protocol";
import { useMemo } from "react";
import { useSession } from "../live/hooks.ts";
import { formatNumber } from "../parts/format.ts";
import { Section } from "../parts/layout.tsx";
import { lookOf, OBJECT_STATES, StateBadge, stateOf, type State } from "../parts/state.tsx";
import { objectsHref, runsHref } from "../route.ts";
import { Chart } from "./chart.tsx";
import { RolloutProgress } from "./rollout.tsx";
import { seriesOf } from "./series.ts";

/** One controller: its objects by state, and its last five minutes. */
export function ControllerCard({
  controller: { name, kind, concurrency },
  samples,
}: {
  controller: ControllerInfo;
  samples: readonly Sample[];
}) {
  const { mirror } = useSession();
  const counts = new Map<State, number>();
  for (const object of mirror.objects.values()) {
    if (object.controller === name) counts.set(stateOf(object), (counts.get(stateOf(object)) ?? 0) + 1);
  }
  const states = OBJECT_STATES.filter((state) => counts.has(state)).toReversed();
  const { running = 0, waiting = 0 } = mirror.queues.get(name) ?? {};
  const rollout = mirror.rollouts.get(name);
  const { rate, errors, duration, depth } = useMemo(() => seriesOf(samples), [samples]);
  const perSecond = (value: number): string => `${formatNumber(value)}/s`;
  return (
    <Section title={`Controller ${name}`} aside={`${kind.kind} · ${kind.apiVersion}`}>
      <div className="card">
        <div className="census">
          <div className="counts">
            {states.map((state) => (
              <a key={state} className="quiet" href={objectsHref({ controller: name, state })}>
                <strong>{formatNumber(counts.get(state) ?? 0)}</strong> <StateBadge state={state} />
              </a>
            ))}
            {states.length === 0 && (
              <span className="muted">
                {mirror.operator?.replica?.role === "standby"
                  ? `A standby runs no ${kind.kind}.`
                  : `No ${kind.kind} has run yet. Apply one with kubectl, and it appears here.`}
              </span>
            )}
            <span className="facts">
              <span>
                {running} of {concurrency} running
              </span>
              <a href={runsHref(undefined, { controller: name })}>Reconciles of {name}</a>
            </span>
          </div>
          <div className="shares" aria-hidden>
            {states.map((state) => (
              <span key={state} className={lookOf(state).tone} style={{ flexGrow: counts.get(state) }} />
            ))}
          </div>
        </div>
        {rollout && <RolloutProgress rollout={rollout} />}
        <div className="charts">
          <Chart title="Runs" tone="active" series={rate} format={perSecond} />
          <Chart title="Errors" tone="bad" series={errors} format={perSecond} />
          <Chart title="Mean duration" tone="active" series={duration} format={describeDelay} />
          <Chart
            title="Queue depth"
            tone="pending"
            series={{ ...depth, current: waiting }}
            format={formatNumber}
          />
        </div>
      </div>
    </Section>
  );
}
