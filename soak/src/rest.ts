// Watches the replicas once all has converged: they must go on running what is on a timer, and write nothing.
import { setTimeout as sleep } from "node:timers/promises";
import type { Violation } from "./checker.ts";
import { POLLER } from "./item.ts";
import { now, readJournals } from "./journal.ts";
import type { Replica } from "./replica.ts";

/** What to watch. */
export interface Rest {
  readonly replicas: readonly Replica[];
  /** Has the journals. */
  readonly folder: string;
  /** The uid of the object that is always on a timer. */
  readonly poller: string;
  /** How many seconds it may take to run. */
  readonly patience: number;
}

// Longer than the objects' own timer.
const LEAST_SECONDS = 3;

/** Silence proves nothing if nothing ran, so this lasts until a whole run has been seen, however slow the machine. */
export async function checkRest({ replicas, folder, poller, patience }: Rest): Promise<Violation[]> {
  for (const { proxy } of replicas) proxy.clearLog();
  const since = now();
  await sleep(LEAST_SECONDS * 1000);
  while (!hasRunSince(since, poller, folder)) {
    if (now() - since > patience * 1000)
      return [{ rule: "on time", detail: `${POLLER} was not run twice in ${patience} s` }];
    await sleep(500);
  }
  return replicas.flatMap(({ letter, proxy }) =>
    proxy.writes
      .filter(({ resource }) => resource !== "leases")
      .map(({ verb, resource, name }): Violation => ({
        rule: "quiet",
        detail: `${letter} sent ${verb} ${resource} ${name}`,
      })),
  );
}

// Status is written after the handler's end, so only a process's next run shows that the last is over.
function hasRunSince(since: number, uid: string, folder: string): boolean {
  const runners = readJournals(folder)
    .filter((entry) => entry.what === "begin" && entry.uid === uid && entry.at > since)
    .map(({ process }) => process);
  return new Set(runners).size < runners.length;
}
