// Workloads roll out only when something reports on their Pods. No scheduler is needed for that: the
// controllers believe the status of a Pod that is bound to no node.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { timestamp } from "@trimtab/core/time";
import { type AdminApi, StatusError } from "./admin-api.ts";
import { type SimulatedPod, simulatedStatus } from "./pod-status.ts";

/** Reports on every Pod until `signal` aborts. It never rejects. */
export async function runSimulatedNode(api: AdminApi, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    // A watch from version 0 begins with every Pod, so starting over makes up for any failure.
    await followPods(api, signal).catch(() => {});
    await sleep(200, undefined, { signal }).catch(() => {});
  }
}

async function followPods(api: AdminApi, signal: AbortSignal): Promise<void> {
  const response = await api.open("GET", "/api/v1/pods?watch=true&resourceVersion=0", { signal });
  try {
    for await (const line of createInterface({ input: response })) {
      const { type, object } = JSON.parse(line) as { type: string; object: SimulatedPod };
      if (type === "ADDED" || type === "MODIFIED") await report(api, object);
    }
  } finally {
    response.on("error", () => {}).destroy();
  }
}

async function report(api: AdminApi, pod: SimulatedPod): Promise<void> {
  const status = simulatedStatus(pod, timestamp());
  if (!status) return;
  const { namespace, name, resourceVersion } = pod.metadata;
  try {
    await api.send("PATCH", `/api/v1/namespaces/${namespace}/pods/${name}/status`, {
      body: { metadata: { resourceVersion }, status },
      contentType: "application/strategic-merge-patch+json",
    });
  } catch (error) {
    // The Pod has changed, is gone, or cannot take this status. None of that should hold up the others.
    if (!(error instanceof StatusError && error.status < 500)) throw error;
  }
}
