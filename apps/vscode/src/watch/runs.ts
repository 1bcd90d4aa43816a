// The rows below an object: its latest runs, and below those their writes.
import type { ObjectState, OperatorClient, Place, RunEntry } from "@trimtab/protocol";
import { foldRetries } from "@trimtab/protocol/wording";
import type { Node } from "./nodes.ts";

const MOST_ROWS = 10;
// More is asked for only where retries have filled the first page.
const PAGES = [20, 200, 1000];

/** An object's latest runs, the newest first. A run and the retries that repeat its failure are one row. */
export async function runsOf(client: OperatorClient, { controller, object }: ObjectState): Promise<Node[]> {
  const filter = { controller, uid: object.uid, types: ["run-ended"] } as const;
  const runs: RunEntry[] = [];
  let before: Place | undefined;
  for (const limit of PAGES) {
    const page = await client.ask("history", { filter, limit, before });
    runs.unshift(...page.entries.filter((entry) => entry.type === "run-ended"));
    before = page.before;
    // The oldest row may begin with a retry, whose first run is on the next page.
    if (!before || foldRetries(runs).length > MOST_ROWS) break;
  }
  return foldRetries(runs)
    .slice(-MOST_ROWS)
    .reverse()
    .map(({ first, retries }) => ({ id: `run ${first.run.id}`, type: "run", entry: first, retries }));
}

/** The writes that a run sent. */
export function writesOf(id: string, entry: RunEntry): Node[] {
  const writes = entry.writes.map((write, index): Node => ({
    id: `${id} ${index}`,
    type: "write",
    entry,
    write,
    index,
  }));
  if (!entry.omittedWrites) return writes;
  const text = `${entry.omittedWrites} more, which the dashboard shows`;
  return [...writes, { id: `${id} note`, type: "note", text, icon: "info" }];
}
