// What happened, as each process wrote it down. It owes nothing to the runtime's own events.
import { appendFileSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * One line. `acquires` and `release` stand for something outside the cluster, which must not be leaked. A reconcile
 * acquires it as it begins, since no Lease can stop a handler that is frozen between two of its own lines.
 */
export type Note =
  | { what: "begin"; uid: string; run: number; acquires: boolean }
  | { what: "end" | "release"; uid: string; run: number }
  | { what: "frozen" | "thawed" | "killed" | "crashed" }
  | { what: "usage"; heap: number; handles: number; leads: boolean };

/** `at` is in milliseconds of the monotonic clock, which all processes of a machine share. */
export type Entry = Note & { at: number; process: string };

/** The time as the journal has it. */
export function now(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** Gives the function that writes. Each line is written at once, since the process may be killed at any time. */
export function openJournal(folder: string, name: string): (process: string, note: Note) => void {
  const file = openSync(join(folder, `${name}.journal`), "a");
  return (process, note) => appendFileSync(file, `${JSON.stringify({ at: now(), process, ...note })}\n`);
}

/** Every process's lines, in order. */
export function readJournals(folder: string): Entry[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".journal"))
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1))
    .map((line) => JSON.parse(line) as Entry)
    .sort((a, b) => a.at - b.at);
}
