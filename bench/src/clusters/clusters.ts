import { type Benchmark, type Findings, median } from "../benchmark.ts";
import { spread } from "../comparison/rounds.ts";
import { type Measurement, measureClusters } from "./measure.ts";

const REST_SECONDS = 60;
// Linear growth gives 1. On the default sizes, quadratic growth gives 2.9.
const MOST_STEEPENING = 1.5;

interface Column {
  readonly heading: string;
  readonly field: keyof Measurement;
  readonly unit: string;
  readonly scale: number;
  readonly digits: number;
}

const COLUMNS: readonly Column[] = [
  { heading: "Heap", field: "heapBytes", unit: "MB", scale: 1e-6, digits: 1 },
  { heading: "Resident", field: "residentBytes", unit: "MB", scale: 1e-6, digits: 0 },
  { heading: "Sockets", field: "sockets", unit: "", scale: 1, digits: 0 },
  { heading: "CPU to converge", field: "cpuSeconds", unit: "ms", scale: 1000, digits: 0 },
  { heading: "Requests to converge", field: "requests", unit: "", scale: 1, digits: 0 },
  { heading: "CPU at rest", field: "restCpuSeconds", unit: "ms", scale: 1000, digits: 0 },
  { heading: "Requests at rest", field: "restRequests", unit: "", scale: 1, digits: 0 },
];

/** The runs with one number of clusters. */
export interface Sized {
  readonly size: number;
  readonly runs: Measurement[];
}

/** What each further cluster costs. */
export const clusters: Benchmark = {
  name: "clusters",
  description:
    "The same objects have their children in 1, 10, 25 or 50 clusters, which are connections to one server. Then a minute of rest.",
  async run({ sizes = [1, 10, 25, 50], runs = 3, log }) {
    const all = [...new Set(sizes)].sort((a, b) => a - b).map((size): Sized => ({ size, runs: [] }));
    const objects = Math.max(...sizes);
    for (let run = 1; run <= runs; run++) {
      // The order turns around, so that a slow spell of the machine is not taken for growth.
      for (const sized of run % 2 ? all : all.toReversed()) {
        const result = await measureClusters({ objects, clusters: sized.size, restSeconds: REST_SECONDS });
        log(`Run ${run} of ${runs}, ${sized.size} clusters: ${JSON.stringify(result)}`);
        sized.runs.push(result);
      }
    }
    return judgeClusters(all);
  },
};

/** Compares what a further cluster costs between the two largest sizes with what it costs below them. That takes three sizes. */
export function judgeClusters(all: readonly Sized[]): Findings {
  const cells = (cellOf: (column: Column) => string) =>
    Object.fromEntries(COLUMNS.map((column) => [column.heading, cellOf(column)]));
  const rows = all.map(({ size, runs }) => ({
    Clusters: `${size}`,
    ...cells((column) => spread(valuesOf(runs, column), column.unit, column.digits)),
  }));
  const [first, middle, last] = [all[0], all.at(-2), all.at(-1)];
  if (!first || !middle || !last) return { rows, targets: [] };
  rows.push({ Clusters: "Each further", ...cells((column) => format(slope(first, last, column), column)) });
  if (middle === first) return { rows, targets: [] };

  const targets = COLUMNS.map((column) => {
    const [early, late] = [slope(first, middle, column), slope(middle, last, column)];
    const ratio = early > 0 ? `${(late / early).toFixed(2)}×: ` : "";
    return {
      goal: `${column.heading}: a cluster beyond ${middle.size} costs at most ${MOST_STEEPENING}× an earlier one`,
      measured: `${ratio}${format(late, column)} against ${format(early, column)}`,
      met: late <= MOST_STEEPENING * Math.max(early, 0),
    };
  });
  return { rows, targets };
}

function valuesOf(runs: readonly Measurement[], { field, scale }: Column): number[] {
  return runs.map((run) => run[field] * scale);
}

function slope(from: Sized, to: Sized, column: Column): number {
  return (median(valuesOf(to.runs, column)) - median(valuesOf(from.runs, column))) / (to.size - from.size);
}

function format(value: number, { unit }: Column): string {
  return `${Number(value.toPrecision(2))} ${unit}`.trim();
}
