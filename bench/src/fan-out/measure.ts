import { json } from "node:stream/consumers";
import { createAll, open, patch, pathOf, sideBySide } from "../api-server.ts";
import { Stage } from "../comparison/stage.ts";
import { expectStatuses } from "../comparison/statuses.ts";
import type { Command } from "../contenders/contenders.ts";
import { measuredNode } from "../node.ts";
import { saysReady } from "../widgets.ts";
import type { Case, Edit } from "./cases.ts";
import { Cluster, Member } from "./kinds.ts";

/** One trial. Times count from the start of the operator's process, or from the edit. */
export type Measurement = Awaited<ReturnType<typeof measureFanOut>>;

/** A stage for a case to fill. That takes longer than a trial does, so one stage serves for many. */
export function openStage(): Promise<Stage> {
  return Stage.open({ crds: [Cluster, Member], audited: true });
}

/**
 * On a stage that the case has filled, has a contender give `size` new Clusters the right status, and follow the
 * case's edit. Afterwards the objects are as they were before.
 */
export async function measureFanOut(
  stage: Stage,
  { summary, edit }: Case,
  command: Command,
  { size, roundTrip }: { size: number; roundTrip?: number },
) {
  const { plane, signal } = stage;
  await createAll(plane, pathOf(Cluster), { count: size, signal }, (index) => ({
    apiVersion: Cluster.apiVersion,
    kind: Cluster.kind,
    metadata: { name: `cluster-${index}` },
    spec: { settings: "settings" },
  }));
  const converged = await expectSummaries(stage, size, summary(size));
  const measurement = await stage.with(
    command,
    async (operator) => {
      const lap = stage.meter(operator);
      await converged();
      const convergeSeconds = operator.seconds;
      const start = await lap();
      const editSeconds = edit && (await timeEdit(stage, edit, size));
      const edited = edit && (await lap());
      return {
        convergeSeconds,
        /** With the edit. So are the next two. */
        cpuSeconds: operator.cpuSeconds,
        serverCpuSeconds: start.serverCpuSeconds + (edited?.serverCpuSeconds ?? 0),
        peakMegabytes: operator.peakBytes / 1e6,
        /** Before the edit, and without lists, discovery and watches. */
        requestsEach: (start.reads + start.writes) / size,
        runsEach: start.runs / size,
        editSeconds,
        editCpuSeconds: edited?.cpuSeconds,
        editRequests: edited && edited.reads + edited.writes,
        editRuns: edited?.runs,
        /** Only Trimtab can tell. */
        retainedMegabytes: command[0] === measuredNode() ? (await operator.retainedBytes()) / 1e6 : undefined,
      };
    },
    roundTrip,
  );
  if (edit) await patch(stage, edit.path, edit.undo);
  await sideBySide(size, (index) =>
    open(plane, `${pathOf(Cluster)}/cluster-${index}`, { method: "DELETE", signal }).then(json),
  );
  return measurement;
}

async function timeEdit(stage: Stage, edit: Edit, size: number): Promise<number> {
  const followed = await expectSummaries(stage, edit.affected(size), edit.summary);
  const start = performance.now();
  await Promise.all([followed(), patch(stage, edit.path, edit.change)]);
  return (performance.now() - start) / 1000;
}

function expectSummaries(stage: Stage, count: number, summary: string): Promise<() => Promise<void>> {
  return expectStatuses(
    stage,
    Cluster,
    count,
    (cluster) => saysReady(cluster) && cluster.status?.summary === summary,
  );
}
