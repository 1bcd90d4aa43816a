import { setTimeout as sleep } from "node:timers/promises";
import { Stage } from "../comparison/stage.ts";
import { expectStatuses } from "../comparison/statuses.ts";
import type { Command } from "../contenders/contenders.ts";
import { saysReady } from "../widgets.ts";
import { App } from "./app.ts";
import { createApps, verifyApps } from "./apps.ts";
import { startNode } from "./node.ts";

/** How a trial differs from the plain one. */
export interface Conditions {
  /** Milliseconds that are added to each round trip of the contender. */
  readonly roundTrip?: number;
  /** How long the upgraded process is left alone at the end. */
  readonly restSeconds?: number;
}

/** One trial. Times count from the start of the operator's process, and costs until it is idle. */
export type Measurement = Awaited<ReturnType<typeof measureTypical>>;

/** On a fresh control plane, has a contender roll out `size` new Apps, then restart, and then rest. */
export async function measureTypical(command: Command, size: number, conditions: Conditions = {}) {
  await using stage = await Stage.open({ crds: [App], controllers: true, audited: true });
  await startNode(stage);
  await createApps(stage, size);
  const rollout = await rollOut(stage, command, size, conditions);
  await verifyApps(stage, size);
  const upgrade = await upgradeAndRest(stage, command, size, conditions);
  await verifyApps(stage, size);
  return { ...rollout, ...upgrade };
}

async function rollOut(stage: Stage, command: Command, size: number, { roundTrip }: Conditions) {
  const allReady = await expectStatuses(stage, App, size, saysReady);
  return stage.with(
    command,
    async (operator) => {
      const lap = stage.meter(operator);
      await allReady();
      const readySeconds = operator.seconds;
      const { cpuSeconds, serverCpuSeconds, reads, writes, refused, runs, lists, watches } = await lap();
      return {
        readySeconds,
        cpuSeconds,
        serverCpuSeconds,
        peakMegabytes: operator.peakBytes / 1e6,
        /** Without lists, discovery and watches, which are counted below. */
        requestsEach: (reads + writes) / size,
        writesEach: writes / size,
        refusedEach: refused / size,
        runsEach: runs / size,
        lists,
        watches,
      };
    },
    roundTrip,
  );
}

function upgradeAndRest(
  stage: Stage,
  command: Command,
  size: number,
  { roundTrip, restSeconds }: Conditions,
) {
  const { signal } = stage;
  return stage.with(
    command,
    async (operator) => {
      const lap = stage.meter(operator);
      // It writes nothing, so only its own count shows that it has come to the last object.
      while (operator.runs < size) await sleep(10, undefined, { signal });
      const upgradeSeconds = operator.seconds;
      const upgrade = await lap();
      const upgradePeakMegabytes = operator.peakBytes / 1e6;
      const rest = restSeconds ? await sleep(restSeconds * 1000, undefined, { signal }).then(lap) : undefined;
      return {
        upgradeSeconds,
        upgradeCpuSeconds: upgrade.cpuSeconds,
        upgradeServerCpuSeconds: upgrade.serverCpuSeconds,
        upgradePeakMegabytes,
        upgradeRequestsEach: (upgrade.reads + upgrade.writes) / size,
        upgradeWrites: upgrade.writes,
        upgradeLists: upgrade.lists,
        restCpuSeconds: rest?.cpuSeconds,
        restServerCpuSeconds: rest?.serverCpuSeconds,
        /** Of every sort. */
        restRequests: rest && rest.reads + rest.writes + rest.lists + rest.watches,
      };
    },
    roundTrip,
  );
}
