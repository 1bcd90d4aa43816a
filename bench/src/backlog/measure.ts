import { setMaxListeners } from "node:events";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import type { ObjectOf } from "trimtab";
import { type ControlPlane, startControlPlane, waitFor } from "trimtab/testing";
import { countWrites, open } from "../api-server.ts";
import { OperatorProcess } from "../operator-process.ts";
import { Widget } from "./widget.js";

const OPERATOR = new URL("./operator.js", import.meta.url);
const WIDGETS = `/apis/${Widget.apiVersion}/namespaces/default/${Widget.plural}`;
const PAYLOAD_BYTES = 500;
const TIMEOUT = 30 * 60_000;

/** One run. Times count from the start of the operator's process. */
export interface Measurement {
  readonly convergeSeconds: number;
  readonly cpuSeconds: number;
  readonly peakRssBytes: number;
  readonly writes: number;
  readonly restartSeconds: number;
  readonly restartPeakRssBytes: number;
  readonly restartWrites: number;
}

/** On a fresh control plane, has the operator work off `size` new objects, and then restarts it. */
export async function measureBacklog(size: number): Promise<Measurement> {
  const signal = AbortSignal.timeout(TIMEOUT);
  setMaxListeners(0, signal);
  // With no controller-manager, every write that is counted is the operator's.
  await using plane = await startControlPlane({ crds: [Widget], controllers: false, simulatedNode: false });
  const resourceVersion = await createWidgets(plane, size, signal);

  const first = await runOperator(plane, signal, (_, signal) =>
    allReady(plane, size, resourceVersion, signal),
  );
  const second = await runOperator(plane, signal, (operator, signal) =>
    waitFor(async () => (await operator.usage()).reconciled === size, {
      timeout: { milliseconds: TIMEOUT },
      signal,
    }),
  );
  return {
    convergeSeconds: first.seconds,
    cpuSeconds: first.cpuSeconds,
    peakRssBytes: first.peakRssBytes,
    writes: first.writes,
    restartSeconds: second.seconds,
    restartPeakRssBytes: second.peakRssBytes,
    restartWrites: second.writes,
  };
}

async function runOperator(
  plane: ControlPlane,
  signal: AbortSignal,
  done: (operator: OperatorProcess, signal: AbortSignal) => Promise<unknown>,
) {
  const writesBefore = await countWrites(plane, signal);
  const start = performance.now();
  using operator = new OperatorProcess(OPERATOR, plane.kubeconfig);
  await done(operator, AbortSignal.any([signal, operator.exited])).catch((error: unknown) => {
    operator.exited.throwIfAborted();
    throw error;
  });
  const seconds = (performance.now() - start) / 1000;
  const usage = await operator.usage();
  await operator.stop(signal);
  return { seconds, ...usage, writes: (await countWrites(plane, signal)) - writesBefore };
}

/** Makes a backlog. Returns a resourceVersion from which a watch sees all that the operator does. */
export async function createWidgets(plane: ControlPlane, size: number, signal: AbortSignal): Promise<string> {
  let next = 0;
  const createRest = async () => {
    while (next < size) {
      const name = `widget-${next++}`;
      const spec = { payload: name.padEnd(PAYLOAD_BYTES, ".") };
      const body = { apiVersion: Widget.apiVersion, kind: Widget.kind, metadata: { name }, spec };
      await json(await open(plane, WIDGETS, { body, signal }));
    }
  };
  await Promise.all(Array.from({ length: 16 }, createRest));
  const list = await json(await open(plane, `${WIDGETS}?limit=1`, { signal }));
  return (list as { metadata: { resourceVersion: string } }).metadata.resourceVersion;
}

/** Waits until this many Widgets are Ready. */
export async function allReady(
  plane: ControlPlane,
  size: number,
  from: string,
  signal: AbortSignal,
): Promise<void> {
  const ready = new Set<string>();
  // The server drops a watch that falls behind, as one may on a busy machine.
  while (ready.size < size) {
    const watch = await open(plane, `${WIDGETS}?watch=true&resourceVersion=${from}`, { signal });
    for await (const line of createInterface({ input: watch })) {
      const { type, object } = JSON.parse(line) as { type: string; object: ObjectOf<typeof Widget> };
      if (type === "ERROR") throw new Error(`The benchmark's watch failed: ${line}`);
      from = object.metadata.resourceVersion;
      if (object.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True")) {
        ready.add(object.metadata.name);
      }
      if (ready.size === size) break;
    }
    watch.on("error", () => {}).destroy();
  }
}
