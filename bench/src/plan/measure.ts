import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Plan } from "trimtab/testing";
import { Arena } from "../comparison/arena.ts";
import type { Running } from "../comparison/running.ts";
import { build } from "../contenders/contenders.ts";
import { measuredNode } from "../node.ts";

const CLI = join(import.meta.dirname, "../../../dist/cli.js");
const ENTRY = join(import.meta.dirname, "../contenders/trimtab/backlog.ts");
// The rest of a restart's CPU time trickles in afterwards, as garbage is collected.
const SHARE_OF_WORK = 0.95;

/** One restart and one plan, each from the start of its process. */
export interface Measurement {
  readonly restartSeconds: number;
  readonly planSeconds: number;
  /** As the API server has counted them. */
  readonly planRequests: number;
}

/** Has the operator converge on `size` objects, and then restarts it and plans it in turn. */
export async function measurePlans(size: number, runs: number): Promise<Measurement[]> {
  const command = await build("trimtab");
  await using arena = await Arena.open();
  await arena.fill(size);
  await arena.stage.with(command, () => arena.reach(size));
  await arena.verify();

  const measurements: Measurement[] = [];
  while (measurements.length < runs) {
    const restartSeconds = await arena.stage.with(command, (operator) =>
      secondsOfWork(operator, arena.stage.signal),
    );
    const before = await arena.count();
    const started = performance.now();
    const words = [CLI, "plan", ENTRY, "--kubeconfig", arena.stage.plane.kubeconfig, "--json"];
    const { stdout } = await promisify(execFile)(measuredNode(), words, { env: {}, maxBuffer: Infinity });
    const planSeconds = (performance.now() - started) / 1000;
    const { summary } = JSON.parse(stdout) as Plan;
    if (summary.nothing !== size)
      throw new Error(`The plan found only ${summary.nothing} of ${size} objects unchanged.`);
    measurements.push({
      restartSeconds,
      planSeconds,
      planRequests: (await arena.count()).requests - before.requests,
    });
  }
  return measurements;
}

// A restart writes nothing, so only its use of the CPU shows when it is through.
async function secondsOfWork(operator: Running, signal: AbortSignal): Promise<number> {
  const samples: { time: number; cpuSeconds: number }[] = [];
  const idle = operator.idle(signal).then(() => true);
  do samples.push({ time: performance.now(), cpuSeconds: operator.cpuSeconds });
  while (!(await Promise.race([idle, sleep(20, false)])));
  const total = operator.cpuSeconds;
  const done =
    samples.find(({ cpuSeconds }) => cpuSeconds >= total * SHARE_OF_WORK)?.time ?? performance.now();
  return (done - operator.started) / 1000;
}
