// Workloads roll out only when something reports on their Pods. No scheduler is needed for that: the
// controllers believe the status of a Pod that is bound to no node.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "@trimtab/core";
import { timestamp } from "@trimtab/core/time";
import { tendBinding } from "../kubelet/binding.ts";
import { type AdminApi, StatusError } from "./admin-api.ts";
import { nextForClaim, type SimulatedClaim } from "./claim-status.ts";
import { isNew, PHASE_ANNOTATION, type SimulatedPod, simulatedStatus } from "./pod-status.ts";

/** Gives the change that an object needs, if any. */
type Decide<T> = (object: T) => object | undefined | Promise<object | undefined>;

/** Reports on every Pod and volume claim until `signal` aborts. It never rejects. */
export async function runSimulatedNode(api: AdminApi, signal: AbortSignal): Promise<void> {
  await Promise.all([
    follow<SimulatedPod>(api, "pods", (pod) => nextForPod(api, pod), signal),
    follow<SimulatedClaim>(api, "persistentvolumeclaims", nextForClaim, signal),
  ]);
}

async function nextForPod(api: AdminApi, pod: SimulatedPod): Promise<object | undefined> {
  // A watch could be late, and a test annotates its namespace just before it has the Pod made.
  const path = `/api/v1/namespaces/${pod.metadata.namespace}`;
  const namespace = isNew(pod) ? await api.find<KubeObject>(path) : undefined;
  if (await tendBinding(api, pod)) return;
  const status = simulatedStatus(pod, timestamp(), namespace?.metadata.annotations?.[PHASE_ANNOTATION]);
  return status && { status };
}

async function follow<T extends KubeObject>(
  api: AdminApi,
  plural: string,
  decide: Decide<T>,
  signal: AbortSignal,
): Promise<void> {
  async function watch(): Promise<void> {
    const response = await api.open("GET", `/api/v1/${plural}?watch=true&resourceVersion=0`, { signal });
    try {
      for await (const line of createInterface({ input: response })) {
        const { type, object } = JSON.parse(line) as { type: string; object: T };
        const change = (type === "ADDED" || type === "MODIFIED") && (await decide(object));
        if (change) await write(api, plural, object, change);
      }
    } finally {
      response.on("error", () => {}).destroy();
    }
  }
  while (!signal.aborted) {
    // A watch from version 0 begins with every object, so starting over makes up for any failure.
    await watch().catch(() => {});
    await sleep(200, undefined, { signal }).catch(() => {});
  }
}

async function write(api: AdminApi, plural: string, { metadata }: KubeObject, change: object): Promise<void> {
  const { namespace, name, resourceVersion } = metadata;
  const path = `/api/v1/namespaces/${namespace}/${plural}/${name}${"status" in change ? "/status" : ""}`;
  try {
    await api.send("PATCH", path, {
      body: { metadata: { resourceVersion }, ...change },
      contentType: "application/strategic-merge-patch+json",
    });
  } catch (error) {
    // The object has changed, is gone, or cannot take this change. None of that should hold up the others.
    if (!(error instanceof StatusError && error.status < 500)) throw error;
  }
}
