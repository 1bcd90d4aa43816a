import type { Contender } from "./contenders/contenders.ts";

/** What the command line sets. */
export interface Settings {
  /** How many objects, or clusters. Each benchmark has its own default. */
  readonly sizes?: readonly number[];
  /** How often each size is run. Medians are reported. Each benchmark has its own default. */
  readonly runs?: number;
  /** Who takes part in a comparison. By default all do. */
  readonly contenders?: readonly Contender[];
  /** The milliseconds that are added to each round trip, in turn, where a benchmark has a slow link. */
  readonly delays: readonly number[];
  /** Gets a line of progress. */
  readonly log: (line: string) => void;
}

/** A promise of the project, and how this run measured against it. */
export interface Target {
  readonly goal: string;
  readonly measured: string;
  readonly met: boolean;
}

/** What a benchmark found. */
export interface Findings {
  /** The rows, by column heading. Those with the same headings make a table. */
  readonly rows: readonly Readonly<Record<string, string>>[];
  readonly targets: readonly Target[];
}

/** One named measurement. To add one, list it in main.ts. */
export interface Benchmark {
  readonly name: string;
  readonly description: string;
  run(settings: Settings): Findings | Promise<Findings>;
}

/** The middle value, or the mean of the middle two. */
export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Measures each size `runs` times. The sizes take turns, so that a slow spell of the machine falls on all. */
export async function runSizes<T>(
  { sizes, runs, log }: Required<Pick<Settings, "sizes" | "runs" | "log">>,
  measure: (size: number) => Promise<T>,
): Promise<{ size: number; runs: T[] }[]> {
  const results = sizes.map((size) => ({ size, runs: [] as T[] }));
  for (let run = 1; run <= runs; run++) {
    for (const result of results) {
      log(`Run ${run} of ${runs}: ${result.size} objects…`);
      result.runs.push(await measure(result.size));
    }
  }
  return results;
}

/** Targets that say which case they are about. */
export function prefixed(prefix: string, targets: readonly Target[]): Target[] {
  return targets.map((target) => ({ ...target, goal: `${prefix}: ${target.goal}` }));
}

/** Several findings as one. */
export function mergeFindings(all: readonly Findings[]): Findings {
  return { rows: all.flatMap(({ rows }) => rows), targets: all.flatMap(({ targets }) => targets) };
}

/** Findings as Markdown, which reads well on a terminal and can be pasted into the docs. */
export function formatFindings({ rows, targets }: Findings): string {
  const verdicts = targets.map(
    ({ goal, measured, met }) => `- ${met ? "met" : "MISSED"}: ${goal} (${measured})`,
  );
  const shapeOf = (row: object): string => Object.keys(row).join();
  const tables = [...new Set(rows.map(shapeOf))].map((shape) =>
    formatTable(rows.filter((row) => shapeOf(row) === shape)),
  );
  return [...tables, ...verdicts].join("\n");
}

function formatTable(rows: Findings["rows"]): string {
  const headings = Object.keys(rows[0] ?? {});
  const widths = headings.map((heading) =>
    Math.max(heading.length, ...rows.map((row) => row[heading]?.length ?? 0)),
  );
  const line = (cells: readonly string[]) =>
    `| ${cells.map((cell, column) => cell.padStart(widths[column] ?? 0)).join(" | ")} |`;
  return [
    line(headings),
    line(widths.map((width) => ":".padStart(width, "-"))),
    ...rows.map((row) => line(headings.map((heading) => row[heading] ?? ""))),
    "",
  ].join("\n");
}
