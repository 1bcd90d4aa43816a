import { setMaxListeners } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { anySignal } from "@trimtab/core/time";
import { type ControlPlane, startFaultProxy } from "trimtab/testing";
import { createAll, listAll } from "../api-server.ts";
import { OperatorProcess } from "../operator-process.ts";
import { allReady, createWidgets, payloadFor, startPlane } from "../widgets.ts";

const OPERATOR = new URL("./operator.js", import.meta.url);
const TIMEOUT = 30 * 60_000;

/** What to run. The objects are dealt out to the clusters, so that only the number of clusters differs between trials. */
export interface Trial {
  readonly objects: number;
  readonly clusters: number;
  readonly restSeconds: number;
}

/** What the operator used until every object was Ready, what it used at rest, and what it had after that. */
export interface Measurement {
  readonly cpuSeconds: number;
  /** To both servers, with watches and discovery. */
  readonly requests: number;
  readonly restCpuSeconds: number;
  readonly restRequests: number;
  /** The heap and buffers after a collection. */
  readonly heapBytes: number;
  /** It includes what TLS and HTTP/2 keep outside the heap. */
  readonly residentBytes: number;
  readonly sockets: number;
}

/** Runs the operator in one fresh control plane, with Secrets that each lead to the same second one. */
export async function measureClusters({ objects, clusters, restSeconds }: Trial): Promise<Measurement> {
  const deadline = AbortSignal.timeout(TIMEOUT);
  setMaxListeners(0, deadline);
  await using home = await startPlane();
  await using remote = await startPlane();
  // They inject no fault, and only count.
  await using toHome = await startFaultProxy(home);
  await using toRemote = await startFaultProxy(remote);
  const countRequests = () => toHome.requests.length + toRemote.requests.length;

  const stringData = { value: readFileSync(toRemote.kubeconfig, "utf8") };
  await createAll(
    home,
    "/api/v1/namespaces/default/secrets",
    { count: objects, signal: deadline },
    (index) => ({
      metadata: { name: `cluster-${index}` },
      stringData,
    }),
  );
  const labelsOf = (index: number) => ({ cluster: `cluster-${index % clusters}` });
  const resourceVersion = await createWidgets(home, objects, deadline, { labelsOf });

  using operator = new OperatorProcess(OPERATOR, toHome.kubeconfig);
  const signal = anySignal([deadline, operator.exited]);
  await allReady(home, objects, resourceVersion, signal);
  const [{ cpuSeconds }, requests] = [await operator.usage(), countRequests()];
  await sleep(restSeconds * 1000, undefined, { signal });
  const rested = await operator.usage({ collect: true });

  await verify(remote, objects, signal);
  const writers = new Set(toRemote.writes.map(({ connection }) => connection)).size;
  if (writers < clusters) throw new Error(`Only ${writers} connections wrote for ${clusters} clusters.`);
  return {
    cpuSeconds,
    requests,
    restCpuSeconds: rested.cpuSeconds - cpuSeconds,
    restRequests: countRequests() - requests,
    heapBytes: rested.retainedBytes.at(-1) ?? NaN,
    residentBytes:
      Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${operator.pid}/status`, "utf8"))?.[1]) * 1024,
    sockets: countSockets(operator.pid),
  };
}

async function verify(remote: ControlPlane, objects: number, signal: AbortSignal): Promise<void> {
  type Child = { metadata: { name: string }; data?: { payload?: string } };
  let right = 0;
  for await (const { metadata, data } of listAll<Child>(
    remote,
    "/api/v1/namespaces/default/configmaps",
    signal,
  ))
    if (data?.payload === payloadFor(metadata.name)) right++;
  if (right !== objects) throw new Error(`Only ${right} of ${objects} Widgets have the right ConfigMap.`);
}

// The first four are its standard streams, and its channel to the benchmark.
function countSockets(pid: number | undefined): number {
  const folder = `/proc/${pid}/fd`;
  const isSocket = (file: string): boolean => {
    try {
      return readlinkSync(`${folder}/${file}`).startsWith("socket:");
    } catch {
      // It has been closed since it was listed.
      return false;
    }
  };
  return readdirSync(folder).filter((file) => Number(file) > 3 && isSocket(file)).length;
}
