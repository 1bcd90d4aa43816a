import { type Findings, prefixed, type Target } from "../benchmark.ts";
import { atMost, inEveryRun, medianOf, type Results, rowsOf } from "../comparison/rounds.ts";
import type { Contender } from "../contenders/contenders.ts";
import type { Measurement } from "./measure.ts";

/** The runs on one size of backlog. */
export interface Sized {
  readonly size: number;
  readonly results: Results<Measurement>;
}

const COLUMNS = {
  Converge: ["convergeSeconds", "s", 1],
  CPU: ["cpuSeconds", "s", 1],
  "Server's CPU": ["serverCpuSeconds", "s", 1],
  "Peak memory": ["peakMegabytes", "MB", 0],
  "Requests each": ["requestsEach", "", 2],
  "Writes each": ["writesEach", "", 2],
  "Refused each": ["refusedEach", "", 2],
  "Edit at rest": ["restEditMilliseconds", "ms", 1],
  "Edit in the backlog": ["busyEditMilliseconds", "ms", 0],
  "Restart to edit": ["restartSeconds", "s", 2],
  "Restart writes": ["restartWrites", "", 0],
} as const;

type Ratio = readonly [goal: string, field: keyof Measurement, limit: number, rival: Contender];

// On a backlog of this size, Trimtab's median may be at most so many times a rival's.
const RATIOS: Record<number, readonly Ratio[]> = {
  1000: [["a restart to its first edit within 1.3× the floor", "restartSeconds", 1.3, "floor"]],
  10_000: [
    ["converge within 1.1× the floor", "convergeSeconds", 1.1, "floor"],
    ["converge no later than tuned controller-runtime", "convergeSeconds", 1, "go-16"],
    ["CPU time within 1.5× the floor", "cpuSeconds", 1.5, "floor"],
    ["peak memory within 1.1× the floor", "peakMegabytes", 1.1, "floor"],
  ],
};
const LARGE = { size: 10_000, busyEdit: 10 };
// How far cost may outgrow size.
const GROWTH_TOLERANCE = 1.1;

/** Sums up the runs of each size, smallest first. Ratios are of medians. Writes must hold in every run. */
export function judgeBacklog(all: readonly Sized[]): Findings {
  const targets = all.flatMap((sized) => prefixed(count(sized.size), targetsOf(sized)));
  const rows = all.flatMap(({ size, results }) => rowsOf(results, { Objects: count(size) }, COLUMNS));
  return { rows, targets: [...targets, ...growthOf(all)] };
}

function targetsOf({ size, results }: Sized): Target[] {
  const targets = [
    ...(RATIOS[size] ?? []).flatMap(([goal, field, limit, rival]) =>
      atMost(results, { goal, field, limit, rival }),
    ),
    ...inEveryRun(results, { goal: "two writes for each object", field: "writesEach", limit: 2 }),
    ...inEveryRun(results, { goal: "no write after a restart", field: "restartWrites", limit: 0 }),
  ];
  if (!results.trimtab || size !== LARGE.size) return targets;

  const busy = ours(results, "busyEditMilliseconds") / ours(results, "restEditMilliseconds");
  return [
    ...targets,
    {
      goal: `an edit in the backlog within ${LARGE.busyEdit}× its time at rest`,
      measured: times(busy),
      met: busy <= LARGE.busyEdit,
    },
  ];
}

function growthOf(all: readonly Sized[]): Target[] {
  const [small, large] = [all[0], all.at(-1)];
  if (!small?.results.trimtab || !large || small.size === large.size) return [];
  const growth = large.size / small.size;
  const limit = growth * GROWTH_TOLERANCE;
  return (["convergeSeconds", "cpuSeconds"] as const).map((field) => {
    const ratio = ours(large.results, field) / ours(small.results, field);
    const cost = field === "cpuSeconds" ? "CPU time" : "time";
    const goal = `${times(growth)} the objects in at most ${times(limit)} the ${cost}`;
    return { goal, measured: times(ratio), met: ratio <= limit };
  });
}

function ours(results: Results<Measurement>, field: keyof Measurement): number {
  return medianOf(results, "trimtab", field) ?? NaN;
}

function count(size: number): string {
  return size.toLocaleString("en-US");
}

function times(ratio: number): string {
  return `${ratio.toFixed(1)}×`;
}
