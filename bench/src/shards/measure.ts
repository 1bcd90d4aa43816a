import { setMaxListeners } from "node:events";
import { anySignal } from "@trimtab/core/time";
import { allReady, createWidgets, startPlane } from "../widgets.ts";
import { OperatorProcess } from "../operator-process.ts";

const REPLICA = new URL("../replica.js", import.meta.url);
const TIMEOUT = 30 * 60_000;

/** The shards that the objects are spread over. */
export const SHARDS = ["default", "b", "c"];

/** What one process used from its start until every object was Ready. */
export interface Cost {
  readonly objects: number;
  readonly cpuSeconds: number;
  /** The heap and buffers after a collection. */
  readonly heapBytes: number;
}

/** One run: a process with no objects, one with them all, and each shard. */
export interface Measurement {
  readonly idle: Cost;
  readonly whole: Cost;
  /** One shard while the others do not run, which tells its own cost from that of sharing the cores. */
  readonly lone?: Cost | undefined;
  readonly shards: readonly Cost[];
}

/** Has one process, and then the shards side by side, work off `size` new objects on a fresh control plane. */
export async function measureShards(size: number): Promise<Measurement> {
  const [idle] = await costsOf(0, [undefined]);
  const [whole] = await costsOf(size, [undefined]);
  if (!idle || !whole) throw new Error("No process was measured.");
  const [lone] = await costsOf(size, SHARDS.slice(-1));
  return { idle, whole, lone, shards: await costsOf(size, SHARDS) };
}

async function costsOf(size: number, shards: readonly (string | undefined)[]): Promise<Cost[]> {
  const signal = AbortSignal.timeout(TIMEOUT);
  setMaxListeners(0, signal);
  await using plane = await startPlane();
  const labelsOf = (index: number) => {
    const shard = SHARDS[index % SHARDS.length];
    return shard && shard !== "default" ? { "trimtab.dev/shard": shard } : undefined;
  };
  const resourceVersion = await createWidgets(plane, size, signal, { labelsOf });
  const processes = shards.map(
    (shard) => new OperatorProcess(REPLICA, plane.kubeconfig, "only", ...(shard ? [shard] : [])),
  );
  try {
    const alive = anySignal([signal, ...processes.map(({ exited }) => exited)]);
    const isLone = shards.length === 1 && shards[0] !== undefined;
    await allReady(plane, isLone ? Math.floor(size / SHARDS.length) : size, resourceVersion, alive);
    return await Promise.all(
      processes.map(async (operator) => {
        const { reconciled, cpuSeconds, retainedBytes } = await operator.usage({ collect: true });
        return { objects: reconciled, cpuSeconds, heapBytes: retainedBytes.at(-1) ?? NaN };
      }),
    );
  } finally {
    for (const operator of processes) operator[Symbol.dispose]();
  }
}
