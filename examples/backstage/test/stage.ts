import { isReady, type Kind, type OperatorEvent } from "trimtab";
import { Deployment, PersistentVolumeClaim, Secret, Service, StatefulSet } from "trimtab/kinds";
import { startControlPlane } from "trimtab/testing";
import { Backstage } from "../src/kinds.ts";
import operator from "../src/operator.ts";

export const SAMPLE = `${import.meta.dirname}/../samples/portal.yaml`;
export const PORTAL = "portal-backstage";
export const DATABASE = "portal-backstage-db";

/** The sample's children, but for its ServiceMonitor. */
export const CHILDREN: [Kind, string][] = [
  [Deployment, PORTAL],
  [Service, PORTAL],
  [StatefulSet, DATABASE],
  [Service, DATABASE],
  [Service, `${DATABASE}-headless`],
  [Secret, DATABASE],
  [PersistentVolumeClaim, DATABASE],
];

export const plane = await startControlPlane({ crds: operator.resources });

/** Every line that the operator has logged as a warning or an error. */
export const complaints: string[] = [];
/** Every event of the operator's. */
export const events: OperatorEvent[] = [];

const complain = (fields: object, message: string) =>
  void complaints.push(JSON.stringify({ message, ...fields }));
const { kubeconfig } = await plane.serviceAccountFor(operator);
await operator.start({
  kubeconfig,
  logger: { debug() {}, info() {}, warn: complain, error: complain },
  plugins: [{ name: "test", start: (host) => void host.subscribe((event) => events.push(event)) }],
});

/** Stops the operator and the control plane. */
export async function stop() {
  await operator.stop();
  await plane.stop();
}

/** Applies the sample in a namespace of its own, and waits until it is ready. */
export async function applySample() {
  const namespace = await plane.namespace();
  const kubectl = (...args: string[]) => plane.kubectl(["--namespace", namespace, ...args]);
  // Five tests share one operator and one control plane, and one of them is a storm.
  const waiting = { namespace, timeout: { seconds: 50 } };
  const get = <K extends Kind>(kind: K, name: string) => plane.waitFor(kind, name, waiting);
  const patch = (kind: Kind, name: string, change: object) =>
    plane.client.patch(kind, name, change, { namespace });
  const ready = () => plane.waitFor(Backstage, "portal", { ...waiting, until: isReady });
  const children = () => Promise.all(CHILDREN.map(([kind, name]) => get(kind, name)));
  const hasReason = (wanted: string) =>
    plane.waitFor(Backstage, "portal", {
      ...waiting,
      until: ({ status }) => status?.conditions?.some(({ reason }) => reason === wanted),
    });
  async function edit(spec: object) {
    await patch(Backstage, "portal", { spec });
    return ready();
  }

  await kubectl("apply", "-f", SAMPLE);
  await ready();
  return { namespace, waiting, kubectl, get, patch, ready, children, hasReason, edit };
}
