import { type Findings, prefixed, type Target } from "../benchmark.ts";
import { atMost, medianOf, type Results, rowsOf } from "../comparison/rounds.ts";
import type { Workload } from "../contenders/contenders.ts";
import type { Measurement } from "./measure.ts";

/** The trials of one case, on one size and with one delay. */
export interface Series {
  readonly size: number;
  readonly roundTrip: number;
  readonly results: Results<Measurement>;
}

const COLUMNS = {
  Converge: ["convergeSeconds", "s", 1],
  CPU: ["cpuSeconds", "s", 2],
  "Server's CPU": ["serverCpuSeconds", "s", 1],
  "Peak memory": ["peakMegabytes", "MB", 0],
  "Requests each": ["requestsEach", "", 2],
  "Runs each": ["runsEach", "", 2],
} as const;
// A row is in each of these that it has the figures for.
const TABLES = [
  {
    ...COLUMNS,
    Edit: ["editSeconds", "s", 2],
    "Edit's CPU": ["editCpuSeconds", "s", 2],
    "Edit's requests": ["editRequests", "", 0],
    "Edit's runs": ["editRuns", "", 0],
  },
  { ...COLUMNS, Retained: ["retainedMegabytes", "MB", 1] },
] as const;

const CPU = {
  goal: "CPU time within 1.5× tuned controller-runtime's",
  field: "cpuSeconds",
  limit: 1.5,
  rival: "go-16",
} as const;
const GROWTH = [
  ["CPU time", "cpuSeconds"],
  ["memory", "peakMegabytes"],
  // Most of the peak is Node's own, which would hide a square.
  ["retained heap", "retainedMegabytes"],
] as const;
const MOST_GROWTH = 12;
const MOST_RETAINED_MEGABYTES = 20;

/** Sums up one case: its trials at full size, and Trimtab's on a tenth of that with the first delay. */
export function judgeFanOut(workload: Workload, tenth: Series, full: readonly Series[]): Findings {
  const rows = [tenth, ...full].flatMap(({ size, roundTrip, results }) => {
    const lead = { Case: workload, Objects: size.toLocaleString("en-US"), Delay: `${roundTrip} ms` };
    return TABLES.flatMap((columns) => rowsOf(results, lead, columns));
  });
  const large = full[0]?.results ?? {};
  return {
    rows,
    targets: [
      ...full.flatMap(({ roundTrip, results }) =>
        prefixed(`${workload}, ${roundTrip} ms`, atMost(results, CPU)),
      ),
      ...prefixed(workload, [
        ...growthOf(tenth.results, large),
        ...(workload === "list-all" ? retentionOf(large) : []),
      ]),
    ],
  };
}

function growthOf(small: Results<Measurement>, large: Results<Measurement>): Target[] {
  return GROWTH.flatMap(([cost, field]) => {
    const [before, after] = [medianOf(small, "trimtab", field), medianOf(large, "trimtab", field)];
    if (before === undefined || after === undefined) return [];
    const goal = `ten times the objects cost at most ${MOST_GROWTH} times the ${cost}`;
    return [{ goal, measured: `${(after / before).toFixed(1)}×`, met: after / before <= MOST_GROWTH }];
  });
}

function retentionOf({ trimtab }: Results<Measurement>): Target[] {
  if (!trimtab) return [];
  const most = Math.max(...trimtab.map(({ retainedMegabytes }) => retainedMegabytes ?? NaN));
  const goal = `keeps under ${MOST_RETAINED_MEGABYTES} MB`;
  return [{ goal, measured: `${most.toFixed(1)} MB`, met: most < MOST_RETAINED_MEGABYTES }];
}
