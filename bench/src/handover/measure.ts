import { setMaxListeners } from "node:events";
import { createInterface } from "node:readline";
import { anySignal } from "@trimtab/core/time";
import { type ControlPlane, waitFor } from "trimtab/testing";
import { open } from "../api-server.ts";
import { allReady, createWidgets, startPlane } from "../widgets.ts";
import { Widget } from "../widget.js";
import { OperatorProcess } from "../operator-process.ts";

const REPLICA = new URL("../replica.js", import.meta.url);
const LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
const TIMEOUT = { minutes: 30 };

/** How a leader is ended. */
export type Ending = "SIGTERM" | "SIGKILL";

/** Seconds from the signal until the standby holds the Lease, and until it has served an edit made at the signal. */
export interface Handover {
  readonly leaseSeconds: number;
  readonly servedSeconds: number;
}

interface Seen {
  readonly spec?: { readonly holderIdentity?: string };
  readonly data?: { readonly payload?: string; readonly replica?: string };
}

/** On a fresh control plane with `size` converged objects, ends one leader in each way. */
export async function measureHandovers(size: number): Promise<Record<Ending, Handover>> {
  const signal = AbortSignal.timeout(TIMEOUT.minutes * 60_000);
  setMaxListeners(0, signal);
  await using plane = await startPlane();
  const resourceVersion = await createWidgets(plane, size, signal);
  using first = new OperatorProcess(REPLICA, plane.kubeconfig, "first");
  await allReady(plane, size, resourceVersion, anySignal([signal, first.exited]));

  // Lists are in the order of names, so a leader that took no notice of the edit would come to this one last.
  const name = Array.from({ length: size }, (_, index) => `widget-${index}`).sort()[size - 1] ?? "";
  const handOver = async (
    leader: OperatorProcess,
    standby: OperatorProcess,
    heir: string,
    ending: Ending,
  ) => {
    const alive = anySignal([signal, standby.exited]);
    await standby.usage();
    await waitFor(async () => (await leader.usage()).reconciled === size, {
      timeout: TIMEOUT,
      signal: alive,
    });
    const leases = await watch(plane, LEASES, "bench", alive);
    const children = await watch(plane, CONFIG_MAPS, name, alive);
    // The second event is a renewal, which is the worst moment for a leader to die.
    let events = 0;
    const holder = (await leases(() => ++events === 2)).spec?.holderIdentity;

    const payload = `edited at ${ending}`;
    const start = performance.now();
    const seconds = () => (performance.now() - start) / 1000;
    leader.kill(ending);
    const [leaseSeconds, servedSeconds] = await Promise.all([
      leases(({ spec }) => !!spec?.holderIdentity && spec.holderIdentity !== holder).then(seconds),
      children(({ data }) => data?.payload === payload && data.replica === heir).then(seconds),
      plane.client.patch(Widget, name, { spec: { payload } }, { namespace: "default" }),
    ]);
    return { leaseSeconds, servedSeconds };
  };

  using second = new OperatorProcess(REPLICA, plane.kubeconfig, "second");
  const SIGTERM = await handOver(first, second, "second", "SIGTERM");
  using third = new OperatorProcess(REPLICA, plane.kubeconfig, "third");
  return { SIGTERM, SIGKILL: await handOver(second, third, "third", "SIGKILL") };
}

/** Watches one object until the plane stops. The function that it gives reads on to the next state that fits. */
async function watch(plane: ControlPlane, path: string, name: string, signal: AbortSignal) {
  const response = await open(plane, `${path}?watch=true&fieldSelector=metadata.name=${name}`, { signal });
  const lines = createInterface({ input: response.on("error", () => {}) }).on("error", () => {});
  const events = lines[Symbol.asyncIterator]();
  return async (fits: (object: Seen) => boolean): Promise<Seen> => {
    for (let event = await events.next(); !event.done; event = await events.next()) {
      const { object } = JSON.parse(event.value) as { object: Seen };
      if (fits(object)) return object;
    }
    throw new Error(`The benchmark's watch of ${name} ended.`);
  };
}
