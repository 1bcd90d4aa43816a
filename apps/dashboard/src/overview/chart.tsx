import { useState, type PointerEvent } from "react";
import { formatTime } from "../parts/format.ts";
import { BARS, type Series } from "./series.ts";

interface ChartProps {
  readonly title: string;
  readonly tone: string;
  readonly series: Series;
  readonly format: (value: number) => string;
}

const HEIGHT = 40;

/** Five minutes of one measure. Pointing at a bar shows its value in place of the current one. */
export function Chart({ title, tone, series: { bars, current }, format }: ChartProps) {
  const [pointed, setPointed] = useState<number>();
  const first = BARS - bars.length;
  const peak = Math.max(0, ...bars.map(({ value = 0 }) => value));
  const bar = pointed === undefined ? undefined : bars[pointed - first];
  const shown = bar ? bar.value : current;
  const path = bars.map(({ value }, index) =>
    value ? `M${first + index} ${HEIGHT}v-${Math.max(1, (value / peak) * HEIGHT)}h.75V${HEIGHT}z` : "",
  );
  const point = ({ currentTarget, clientX }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.floor(((clientX - left) / width) * BARS));
  };
  return (
    <figure className="chart">
      <figcaption>
        <span className="muted">{title}</span>
        <strong>{shown === undefined ? "–" : format(shown)}</strong>
      </figcaption>
      <svg
        className={tone}
        viewBox={`0 0 ${BARS} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title} over five minutes, with a peak of ${format(peak)}`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        {bar && <rect x={pointed} width={0.75} height={HEIGHT} />}
        <path d={path.join("")} />
      </svg>
      <p className="scale">
        <span>{bar ? formatTime(bar.time) : "Last 5 min"}</span>
        <span>Peak {format(peak)}</span>
      </p>
    </figure>
  );
}
