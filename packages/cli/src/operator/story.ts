// What `trimtab why` knows of one object. This is also the shape of its `--json`.
import { type AdmissionEntry, type OperatorClient, type Mirror, type ObjectDetail } from "@trimtab/protocol";
import type { Diagnosis, Explanation, Related, RolloutInfo } from "@trimtab/protocol/record";
import { concerns, isInRollout } from "@trimtab/protocol/wording";
import { admissionsOf } from "./admissions.ts";
import { explain } from "./explain.ts";
import type { Located } from "./locate.ts";
import { runsOf, type RunChoice, type ToldRun } from "./runs.ts";

/** One object of one controller. */
export interface Story {
  readonly state: ObjectDetail;
  /** The child or the read object that the user asked about. */
  readonly via?: Related | undefined;
  /** What the cluster says of it now. */
  readonly explanation?: Explanation | undefined;
  /** Why there is no `explanation`. */
  readonly unexplained?: string | undefined;
  /** Oldest first. */
  readonly runs: readonly ToldRun[];
  /** The last of them, oldest first. */
  readonly admissions: readonly AdmissionEntry[];
  /** Its controller's, if it has a place in that or waits for one. */
  readonly rollout?: RolloutInfo | undefined;
  /** Its own, its rollout's, and those of the operator's watches. */
  readonly diagnoses: readonly Diagnosis[];
}

/** Gathers the story of an object. */
export async function storyOf(
  client: OperatorClient,
  state: Mirror,
  { detail, via }: Located,
  choice: RunChoice,
): Promise<Story> {
  const { controller, object } = detail;
  const [runs, explained] = await Promise.all([
    runsOf(client, detail, choice),
    explain(client, { controller, namespace: object.namespace, name: object.name }),
  ]);
  const current = detail.gone ? undefined : state.rollouts.get(detail.controller);
  const rollout = isInRollout(detail, current) ? current : undefined;
  const diagnoses = [...state.diagnoses.values()].filter(
    (diagnosis) => !diagnosis.subject || concerns(diagnosis, detail, rollout),
  );
  const admissions = await admissionsOf(client, (via ?? detail).object);
  return {
    state: detail,
    via,
    runs,
    admissions: admissions.slice(-choice.count),
    rollout,
    diagnoses,
    ...explained,
  };
}
