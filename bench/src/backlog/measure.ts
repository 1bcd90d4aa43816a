import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../benchmark.ts";
import { Arena } from "../comparison/arena.ts";
import type { Running } from "../comparison/running.ts";
import type { Command } from "../contenders/contenders.ts";

// The shares of the backlog that are done when an edit is made.
const EDITS_AT = [0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7];
const EDITS_AT_REST = 41;
const PAUSE_BETWEEN_EDITS = 15;

/** One run. Times count from the start of the operator's process. */
export interface Measurement {
  readonly convergeSeconds: number;
  /** Until it is idle, after the backlog. So are the next two. */
  readonly cpuSeconds: number;
  readonly serverCpuSeconds: number;
  readonly peakMegabytes: number;
  /** For each object, and each edit that was made meanwhile. */
  readonly requestsEach: number;
  readonly writesEach: number;
  /** Those of the writes that the server refused, as it does a conflict. */
  readonly refusedEach: number;
  /** The medians from an edit to its status. */
  readonly busyEditMilliseconds: number;
  readonly restEditMilliseconds: number;
  /** Until a new process has served an edit that was made as it started. */
  readonly restartSeconds: number;
  /** Until that process is idle, less what an edit at rest costs the contender. */
  readonly restartWrites: number;
}

/** On a fresh control plane, has a contender work off `size` new objects, serve edits, and restart. */
export async function measureBacklog(command: Command, size: number): Promise<Measurement> {
  await using arena = await Arena.open();
  await arena.fill(size);

  const start = await arena.count();
  const { editWrites, ...first } = await arena.stage.with(command, async (operator) => {
    const backlog = await workOff(arena, operator, size);
    const { requests, writes, refused } = await arena.count();
    const pieces = size + EDITS_AT.length;
    const restEditMilliseconds = await editAtRest(arena, size);
    await operator.idle(arena.stage.signal);
    return {
      ...backlog,
      requestsEach: (requests - start.requests) / pieces,
      writesEach: (writes - start.writes) / pieces,
      refusedEach: (refused - start.refused) / pieces,
      restEditMilliseconds,
      editWrites: Math.round(((await arena.count()).writes - writes) / EDITS_AT_REST),
    };
  });

  // The server lists by name, so this one is in the middle.
  const name = arena.served.toSorted()[Math.floor(size / 2)] ?? "";
  const stopped = await arena.count();
  const restart = await arena.stage.with(command, async (operator) => {
    await arena.edit(name);
    const restartSeconds = operator.seconds;
    await operator.idle(arena.stage.signal);
    const restartWrites = Math.max(0, (await arena.count()).writes - stopped.writes - editWrites);
    return { restartSeconds, restartWrites };
  });
  await arena.verify();
  return { ...first, ...restart };
}

async function workOff(arena: Arena, operator: Running, size: number) {
  const serverBefore = arena.stage.serverCpuSeconds;
  const edits: Promise<number>[] = [];
  for (const [index, share] of EDITS_AT.entries()) {
    await arena.reach(Math.max(size * share, index + 1));
    const edit = arena.edit(arena.served[index] ?? "");
    // It is awaited below.
    edit.catch(() => undefined);
    edits.push(edit);
  }
  await arena.reach(size);
  const convergeSeconds = operator.seconds;
  const busyEditMilliseconds = median(await Promise.all(edits));
  await operator.idle(arena.stage.signal);
  const { cpuSeconds, peakBytes } = operator;
  const serverCpuSeconds = arena.stage.serverCpuSeconds - serverBefore;
  return {
    convergeSeconds,
    cpuSeconds,
    serverCpuSeconds,
    peakMegabytes: peakBytes / 1e6,
    busyEditMilliseconds,
  };
}

async function editAtRest(arena: Arena, size: number): Promise<number> {
  const times: number[] = [];
  for (let edit = 0; edit < EDITS_AT_REST; edit++) {
    await sleep(PAUSE_BETWEEN_EDITS);
    times.push(await arena.edit(`widget-${edit % size}`));
  }
  return median(times);
}
