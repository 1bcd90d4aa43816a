// Who runs when, and what is made of the runs.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, type Settings, type Target } from "../benchmark.ts";
import {
  build,
  type Command,
  type Contender,
  CONTENDERS,
  TITLES,
  ToolchainMissingError,
} from "../contenders/contenders.ts";

/** Where the raw figures and the chart of the last run go. */
export const REPORTS = join(import.meta.dirname, "../../.reports");

/** The runs of each contender that took part. */
export type Results<T> = Partial<Record<Contender, readonly T[]>>;

// These take many minutes on a large backlog or a slow link.
const SLOW: readonly Contender[] = ["kopf", "dot-i"];

/** Runs the contenders in turn, round after round. With `long`, kopf and dot-i run only in the first. */
export async function runRounds<T>(
  { name, long = false }: { name: string; long?: boolean },
  { contenders = CONTENDERS, runs = 3, log }: Settings,
  measure: (command: Command) => Promise<T>,
): Promise<Results<T>> {
  const commands = await buildAll(contenders, log);
  const results: Results<T> = {};
  for (let round = 0; round < runs; round++) {
    const field = commands.filter(([contender]) => round === 0 || !long || !SLOW.includes(contender));
    // Another goes first in each round, so that a slow spell of the machine favours nobody.
    field.push(...field.splice(0, round % field.length));
    for (const [contender, command] of field) {
      const result = await measure(command);
      log(`Run ${round + 1} of ${runs}, ${name}, ${TITLES[contender]}: ${JSON.stringify(result, rounded)}`);
      results[contender] = [...(results[contender] ?? []), result];
      saveReport(`${name}.json`, JSON.stringify(results, undefined, 2));
    }
  }
  return results;
}

/** Builds those whose toolchain is at hand, and names the others. */
export async function buildAll(
  contenders: readonly Contender[],
  log: Settings["log"],
): Promise<[Contender, Command][]> {
  const commands: [Contender, Command][] = [];
  for (const contender of contenders) {
    try {
      commands.push([contender, await build(contender)]);
    } catch (error) {
      if (!(error instanceof ToolchainMissingError)) throw error;
      log(`Skipped ${TITLES[contender]}: ${error.message}.`);
    }
  }
  return commands;
}

/** Writes a file into {@link REPORTS}. */
export function saveReport(name: string, text: string): void {
  mkdirSync(REPORTS, { recursive: true });
  writeFileSync(join(REPORTS, name), text);
}

/** The contenders that ran, in the order of the tables. */
export function entriesOf<T>(results: Results<T>): [Contender, readonly T[]][] {
  return CONTENDERS.flatMap((contender) => (results[contender] ? [[contender, results[contender]]] : []));
}

/** A row for each contender that ran. It begins with `lead`, and has a figure for each of `columns`. */
export function rowsOf<K extends string>(
  results: Results<Record<K, number>>,
  lead: Record<string, string>,
  columns: Record<string, readonly [field: NoInfer<K>, unit: string, digits: number]>,
): Record<string, string>[] {
  return entriesOf(results).map(([contender, runs]) => {
    const row: Record<string, string> = { ...lead, Contender: TITLES[contender], Runs: `${runs.length}` };
    for (const [heading, [field, unit, digits]] of Object.entries(columns)) {
      const values = runs.map((run) => run[field]);
      row[heading] = spread(values, unit, digits);
    }
    return row;
  });
}

/** A contender's median, if it ran. */
export function medianOf<K extends string>(
  results: Results<Record<K, number>>,
  contender: Contender,
  field: K,
): number | undefined {
  const runs = results[contender];
  return runs && median(runs.map((run) => run[field]));
}

/** The target that Trimtab's median is at most `limit` times a rival's. There is none if either did not run. */
export function atMost<K extends string>(
  results: Results<Record<K, number>>,
  { field, limit, rival, goal }: { field: K; limit: number; rival: Contender; goal: string },
): Target[] {
  const [ours, theirs] = [medianOf(results, "trimtab", field), medianOf(results, rival, field)];
  if (ours === undefined || theirs === undefined) return [];
  const measured = limit < 1 ? `1/${(theirs / ours).toFixed(2)}` : `${(ours / theirs).toFixed(2)}×`;
  return [{ goal, measured, met: ours / theirs <= limit }];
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
