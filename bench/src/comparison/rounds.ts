// Who runs when, and what is made of the runs.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, type Settings, type Target } from "../benchmark.ts";
import {
  build,
  type Command,
  type Contender,
  CONTENDERS,
  FINALISTS,
  TITLES,
  ToolchainMissingError,
  type Workload,
} from "../contenders/contenders.ts";

// Where the raw figures of the last run go.
const REPORTS = join(import.meta.dirname, "../../.reports");

/** The runs of each contender that took part. */
export type Results<T> = Partial<Record<Contender, readonly T[]>>;

// These take many minutes on a large backlog.
const SLOW: readonly Contender[] = ["kopf", "dot-i"];

/** Runs the contenders in turn, round after round. With `long`, kopf and dot-i run only in the first. */
export async function runRounds<T>(
  { name, workload = "backlog", long = false }: { name: string; workload?: Workload; long?: boolean },
  { contenders = CONTENDERS, runs = 3, log }: Pick<Settings, "contenders" | "runs" | "log">,
  measure: (command: Command, round: number) => Promise<T>,
): Promise<Results<T>> {
  const written = contenders.filter((contender) => workload === "backlog" || FINALISTS.includes(contender));
  const commands = await buildAll(written, log, workload);
  const results: Results<T> = {};
  for (let round = 0; round < runs; round++) {
    const field = commands.filter(([contender]) => round === 0 || !long || !SLOW.includes(contender));
    // Another goes first in each round, so that a slow spell of the machine favours nobody.
    field.push(...field.splice(0, round % field.length));
    for (const [contender, command] of field) {
      const result = await measure(command, round);
      log(`Run ${round + 1} of ${runs}, ${name}, ${TITLES[contender]}: ${JSON.stringify(result, rounded)}`);
      results[contender] = [...(results[contender] ?? []), result];
      mkdirSync(REPORTS, { recursive: true });
      writeFileSync(join(REPORTS, `${name}.json`), JSON.stringify(results, undefined, 2));
    }
  }
  return results;
}

/** Builds those whose toolchain is at hand, and names the others. */
export async function buildAll(
  contenders: readonly Contender[],
  log: Settings["log"],
  workload?: Workload,
): Promise<[Contender, Command][]> {
  const commands: [Contender, Command][] = [];
  for (const contender of contenders) {
    try {
      commands.push([contender, await build(contender, workload)]);
    } catch (error) {
      if (!(error instanceof ToolchainMissingError)) throw error;
      log(`Skipped ${TITLES[contender]}: ${error.message}.`);
    }
  }
  return commands;
}

/** A row for each contender that has these figures. It begins with `lead`, and has a cell for each of `columns`. */
export function rowsOf<K extends string>(
  results: Results<Record<K, number | undefined>>,
  lead: Record<string, string>,
  columns: Record<string, readonly [field: NoInfer<K>, unit: string, digits: number]>,
): Record<string, string>[] {
  return CONTENDERS.flatMap((contender) => {
    const runs = results[contender]?.filter((run) =>
      Object.values(columns).every(([field]) => run[field] !== undefined),
    );
    if (!runs?.length) return [];
    const row: Record<string, string> = { ...lead, Contender: TITLES[contender], Trials: `${runs.length}` };
    for (const [heading, [field, unit, digits]] of Object.entries(columns)) {
      const values = runs.map((run) => run[field] ?? NaN);
      row[heading] = spread(values, unit, digits);
    }
    return [row];
  });
}

/** A contender's median, if it ran. */
export function medianOf<K extends string>(
  results: Results<Record<K, number | undefined>>,
  contender: Contender,
  field: K,
): number | undefined {
  const runs = results[contender];
  return runs && median(runs.map((run) => run[field] ?? NaN));
}

/** The target that Trimtab's median is at most `limit` times a rival's. There is none if either did not run. */
export function atMost<K extends string>(
  results: Results<Record<K, number>>,
  { field, limit, rival, goal }: { field: K; limit: number; rival: Contender; goal: string },
): Target[] {
  const [ours, theirs] = [medianOf(results, "trimtab", field), medianOf(results, rival, field)];
  if (ours === undefined || theirs === undefined) return [];
  return [{ goal, measured: `${(ours / theirs).toFixed(2)}×`, met: ours / theirs <= limit }];
}

/** The target that a count is at most `limit` in each of Trimtab's runs. There is none if it did not run. */
export function inEveryRun<K extends string>(
  { trimtab }: Results<Record<K, number>>,
  { field, limit, goal }: { field: K; limit: number; goal: string },
): Target[] {
  if (!trimtab) return [];
  const most = Math.max(...trimtab.map((run) => run[field]));
  return [{ goal, measured: `${Number(most.toFixed(3))}`, met: most <= limit }];
}

/** A median with its unit, and the least and the greatest run if they read differently: `5.1 s (4.9–5.6)`. */
export function spread(values: readonly number[], unit: string, digits: number): string {
  const format = (value: number): string =>
    value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const [least, greatest] = [format(Math.min(...values)), format(Math.max(...values))];
  const middle = `${format(median(values))} ${unit}`.trim();
  return least === greatest ? middle : `${middle} (${least}–${greatest})`;
}

function rounded(_key: string, value: unknown): unknown {
  return typeof value === "number" ? Number(value.toFixed(2)) : value;
}
