import type { KubeObject } from "@trimtab/core";

/** The annotation by which a Pod, its namespace or a claim asks the simulated node for a phase. */
export const PHASE_ANNOTATION = "testing.trimtab/phase";

const PHASES = ["Pending", "Running", "Succeeded", "Failed"];
const NOTICE = "Simulated by Trimtab's test node, which runs no containers.";

/** As much of a Pod as the simulated node reads. */
export interface SimulatedPod extends KubeObject {
  spec: {
    restartPolicy?: string;
    containers: { name: string; image?: string }[];
    schedulingGates?: object[];
  };
  status?: { phase?: string };
}

/** Whether the node has yet to start a Pod. */
export function isNew({ status }: SimulatedPod): boolean {
  return (status?.phase ?? "Pending") === "Pending";
}

/**
 * The status that the node gives a Pod, or `undefined` to leave it alone. A Pod that is restarted forever
 * becomes Ready, and any other, such as a Job's, succeeds. `ofNamespace` is the phase that its namespace asks for.
 */
export function simulatedStatus(pod: SimulatedPod, now: string, ofNamespace?: string): object | undefined {
  const asked = PHASES.find((phase) => phase === pod.metadata.annotations?.[PHASE_ANNOTATION]);
  const current = pod.status?.phase ?? "Pending";
  const wanted = PHASES.find((phase) => phase === ofNamespace);
  // A namespace ends only Pods that can end. A workload would replace the others without end.
  const ends = pod.spec.restartPolicy !== "Always";
  const phase = asked ?? (ends || wanted === "Pending" ? (wanted ?? "Succeeded") : "Running");
  const canMove = current === "Pending" || (current === "Running" && asked !== undefined);
  if (!canMove || phase === current || phase === "Pending") return undefined;
  if (pod.metadata.deletionTimestamp || pod.spec.schedulingGates?.length) return undefined;

  const ready = phase === "Running";
  const condition = (type: string, holds: boolean) => ({
    type,
    status: holds ? "True" : "False",
    message: NOTICE,
    lastTransitionTime: now,
  });
  const state = ready
    ? { running: { startedAt: now } }
    : { terminated: { exitCode: phase === "Failed" ? 1 : 0, startedAt: now, finishedAt: now } };
  return {
    phase,
    message: NOTICE,
    startTime: now,
    conditions: [
      condition("PodScheduled", true),
      condition("Initialized", true),
      condition("ContainersReady", ready),
      condition("Ready", ready),
    ],
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({
      name,
      image,
      imageID: "",
      ready,
      started: ready,
      restartCount: 0,
      state,
    })),
  };
}
