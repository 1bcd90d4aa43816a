// A contender's requests, by the API server's audit log. Its metrics would not tell them from the controller-manager's.
import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const FILE = "audit.log";

/** Has the API server log each request of a service account, into the plane's folder. */
export const AUDIT_FLAGS = [
  `--audit-policy-file=${join(import.meta.dirname, "audit-policy.yaml")}`,
  `--audit-log-path=${FILE}`,
  // In megabytes. The log must not be rotated.
  "--audit-log-maxsize=10000",
];

/** Requests that the API server has answered, refused ones too. */
export interface Requests {
  /** Reads of one object. */
  reads: number;
  writes: number;
  /** Of the writes. */
  refused: number;
  /** Pages of lists, and discovery. */
  lists: number;
  /** Those that were opened. */
  watches: number;
}

interface Entry {
  readonly stage: string;
  readonly verb: string;
  readonly objectRef?: object;
  readonly responseStatus?: { code: number };
}

/** Where the log of a plane ends now. */
export function auditPosition(folder: string): number {
  return statSync(join(folder, FILE), { throwIfNoEntry: false })?.size ?? 0;
}

/** Counts what has been logged since a position. */
export async function countAudited(folder: string, start: number): Promise<Requests> {
  const counts = { reads: 0, writes: 0, refused: 0, lists: 0, watches: 0 };
  const end = auditPosition(folder) - 1;
  if (end < start) return counts;
  for await (const line of createInterface({ input: createReadStream(join(folder, FILE), { start, end }) })) {
    const { stage, verb, objectRef, responseStatus } = JSON.parse(line) as Entry;
    if (verb === "watch") counts.watches += stage === "ResponseStarted" ? 1 : 0;
    else if (verb === "list" || !objectRef) counts.lists++;
    else if (verb === "get") counts.reads++;
    else {
      counts.writes++;
      counts.refused += (responseStatus?.code ?? 500) < 300 ? 0 : 1;
    }
  }
  return counts;
}
