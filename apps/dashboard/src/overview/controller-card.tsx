import { describeDelay, type ControllerInfo, type Sample } from "@trimtab/protocol";
import { useMemo } from "react";
import { useNow, useSession } from "../live/hooks.ts";
import { formatNumber } from "../parts/format.ts";
import { Section } from "../parts/layout.tsx";
import { Census } from "./census.tsx";
import { Chart } from "./chart.tsx";
import { RolloutProgress } from "./rollout.tsx";
import { seriesOf } from "./series.ts";

/** One controller: its objects by state, and its last five minutes. */
export function ControllerCard({
  controller,
  samples,
}: {
  controller: ControllerInfo;
  samples: readonly Sample[] | undefined;
}) {
  const { name, kind } = controller;
  const { mirror, liveness } = useSession();
  const { lapses, isDown } = liveness;
  const now = useNow();
  const { waiting = 0 } = mirror.queues.get(name) ?? {};
  const rollout = mirror.rollouts.get(name);
  // What a replica did before its start went with the process that counted it.
  const started = Math.max(0, ...mirror.replicas.map(({ operator }) => operator?.started ?? 0));
  const downUntil = isDown ? now - (now % 1000) : undefined;
  const { rate, errors, duration, depth } = useMemo(
    () => seriesOf(samples ?? [], { started, lapses, downUntil }),
    [samples, started, lapses, downUntil],
  );
  const perSecond = (value: number): string => `${formatNumber(value)}/s`;
  return (
    <Section title={`Controller ${name}`} aside={`${kind.kind} · ${kind.apiVersion}`}>
      <div className="card">
        <Census controller={controller} />
        {rollout && <RolloutProgress rollout={rollout} />}
        <div className="charts">
          <Chart title="Runs" tone="active" series={rate} format={perSecond} />
          <Chart title="Errors" tone="bad" series={errors} format={perSecond} />
          <Chart title="Mean duration" tone="active" series={duration} format={describeDelay} />
          <Chart
            title="Queue depth"
            tone="pending"
            series={{ ...depth, current: liveness.outages.length > 0 ? undefined : waiting }}
            format={formatNumber}
          />
        </div>
      </div>
    </Section>
  );
}
