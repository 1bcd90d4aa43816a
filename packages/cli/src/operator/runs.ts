// Which of an object's runs `trimtab why` tells.
import type { ObjectDetail, OperatorClient, RunEntry } from "@trimtab/protocol";
import type { RunRecord } from "@trimtab/protocol/record";
import { foldRetries, type FoldedRun } from "@trimtab/protocol/wording";

/** One run. Its record is absent once the gateway has evicted it. */
export interface ToldRun {
  readonly summary: RunEntry;
  readonly record?: RunRecord | undefined;
  /** The retries that are folded into it, if any are. */
  readonly retries?: readonly RunEntry[] | undefined;
  /** How many runs between this one and the next that is told were left out. */
  readonly followedBy: number;
}

/** How many of the last runs to tell, and whether a failure and its retries count as one. */
export interface RunChoice {
  readonly count: number;
  readonly folds: boolean;
}

const HISTORY_SEARCHED = 100;
const BOOKKEEPING: readonly string[] = ["status", "finalizer", "event"];

/** The last runs, the last that changed another object, and the one that began the present failure. Oldest first. */
export async function runsOf(
  client: OperatorClient,
  { controller, object, last }: ObjectDetail,
  { count, folds }: RunChoice,
): Promise<ToldRun[]> {
  const { entries } = await client.ask("history", {
    filter: { controller, uid: object.uid, types: ["run-ended"] },
    limit: HISTORY_SEARCHED,
  });
  const history = entries.filter((entry) => entry.type === "run-ended");
  const firstFailure = last?.outcome === "failed" ? last.first?.id : undefined;
  if (firstFailure && !history.some(({ run }) => run.id === firstFailure)) {
    const { summary } = await client.ask("run", { id: firstFailure });
    if (summary) history.unshift(summary);
  }
  const rows = folds ? foldRetries(history) : history.map((first): FoldedRun => ({ first, retries: [] }));
  // A change to a workload is followed by runs that only watch it roll out, and would push it out of sight.
  const lastChange = rows.findLast(({ first }) =>
    first.writes.some(({ call }) => !BOOKKEEPING.includes(call)),
  );

  const told: (ToldRun & { followedBy: number })[] = [];
  for (const [index, row] of rows.entries()) {
    const { first: summary, retries } = row;
    const before = told.at(-1);
    if (index >= rows.length - count || row === lastChange || summary.run.id === firstFailure) {
      const { record } = await client.ask("run", { id: summary.run.id });
      told.push({ summary, record, followedBy: 0, ...(retries.length > 0 && { retries }) });
    } else if (before) {
      before.followedBy += 1 + retries.length;
    }
  }
  return told;
}
