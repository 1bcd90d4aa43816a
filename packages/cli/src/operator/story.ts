// What `trimtab why` knows of one object. This is also the shape of its `--json`.
import {
  type AdmissionEntry,
  type OperatorClient,
  type Mirror,
  type ObjectDetail,
  type RunEntry,
} from "@trimtab/protocol";
import type { Diagnosis, Related, RolloutInfo, RunRecord } from "@trimtab/protocol/record";
import { concerns, isInRollout } from "@trimtab/protocol/wording";
import { admissionsOf } from "./admissions.ts";
import type { Located } from "./locate.ts";

/** One run. Its record is absent once the gateway has evicted it. */
export interface ToldRun {
  readonly summary: RunEntry;
  readonly record?: RunRecord | undefined;
  /** How many runs between this one and the next that is told were left out. */
  readonly followedBy: number;
}

/** One object of one controller. */
export interface Story {
  readonly state: ObjectDetail;
  /** The child or the read object that the user asked about. */
  readonly via?: Related | undefined;
  /** Oldest first. */
  readonly runs: readonly ToldRun[];
  /** The last of them, oldest first. */
  readonly admissions: readonly AdmissionEntry[];
  /** Its controller's, if it has a place in that or waits for one. */
  readonly rollout?: RolloutInfo | undefined;
  /** Its own, its rollout's, and those of the operator's watches. */
  readonly diagnoses: readonly Diagnosis[];
}

const HISTORY_SEARCHED = 100;
const BOOKKEEPING: readonly string[] = ["status", "finalizer", "event"];

/** Gathers the story of an object, with its last `count` runs. */
export async function storyOf(
  client: OperatorClient,
  state: Mirror,
  { detail, via }: Located,
  count: number,
): Promise<Story> {
  const { entries } = await client.ask("history", {
    filter: { controller: detail.controller, uid: detail.object.uid, types: ["run-ended"] },
    limit: HISTORY_SEARCHED,
  });
  const history = entries.filter((entry) => entry.type === "run-ended");
  // A change to a workload is followed by runs that only watch it roll out, and would push it out of sight.
  const lastChange = history
    .map(({ writes }) => writes.some(({ call }) => !BOOKKEEPING.includes(call)))
    .lastIndexOf(true);
  const firstRecent = history.length - count;

  const runs: ToldRun[] = [];
  for (const [index, summary] of history.entries()) {
    if (index < firstRecent && index !== lastChange) continue;
    const { record } = await client.ask("run", { id: summary.run.id });
    runs.push({ summary, record, followedBy: Math.max(0, firstRecent - index - 1) });
  }
  const current = detail.gone ? undefined : state.rollouts.get(detail.controller);
  const rollout = isInRollout(detail, current) ? current : undefined;
  const diagnoses = [...state.diagnoses.values()].filter(
    (diagnosis) => !diagnosis.subject || concerns(diagnosis, detail, rollout),
  );
  const admissions = await admissionsOf(client, (via ?? detail).object);
  return { state: detail, via, runs, admissions: admissions.slice(-count), rollout, diagnoses };
}
