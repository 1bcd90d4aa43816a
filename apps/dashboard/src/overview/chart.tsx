import { useState, type PointerEvent } from "react";
import { formatTime } from "../parts/format.ts";
import { BARS, peakOf, type Series } from "./series.ts";

interface ChartProps {
  readonly title: string;
  readonly tone: string;
  readonly series: Series;
  readonly format: (value: number) => string;
}

const HEIGHT = 40;

/** Five minutes of one measure. Pointing at a bar shows its value in place of the current one. */
export function Chart({ title, tone, series, format }: ChartProps) {
  const { bars, current } = series;
  const [pointed, setPointed] = useState<number>();
  const first = BARS - bars.length;
  const peak = peakOf(series);
  const bar = pointed === undefined ? undefined : bars[pointed - first];
  const shown = bar ? bar.value : current;
  const path = bars.map(({ value }, index) =>
    value && peak
      ? `M${first + index} ${HEIGHT}v-${Math.max(1, (value / peak) * HEIGHT)}h.75V${HEIGHT}z`
      : "",
  );
  const gaps = bars.map(({ isGap }, index) => (isGap ? `M${first + index} 0h1V${HEIGHT}h-1z` : "")).join("");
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
        aria-label={`${title} over five minutes${peak === undefined ? "" : `, with a peak of ${format(peak)}`}${gaps && ", in part not known"}`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        {gaps && (
          <path className="gap" d={gaps}>
            <title>Nothing is known of this time</title>
          </path>
        )}
        {bar && <rect x={pointed} width={0.75} height={HEIGHT} />}
        <path d={path.join("")} />
      </svg>
      <p className="scale">
        <span>{bar ? formatTime(bar.time) : "Last 5 min"}</span>
        <span>{bar?.isGap ? "Not known" : peak !== undefined && `Peak ${format(peak)}`}</span>
      </p>
    </figure>
  );
}
