// What keeps a Pod or a claim from being ready, as far as its status and its Events say. No I/O.
import type { Event } from "../../kinds/control-plane.ts";
import type { Pod } from "../../kinds/core.ts";
import { containerSymptom, type Symptom } from "./containers.ts";
import { type Finding, quote, sentence } from "./finding.ts";
import { standingWarnings } from "./kube-events.ts";

/** Pods that are in one state. The first stands for all. */
export interface Alike {
  readonly pod: Pod;
  readonly symptom: Symptom;
  count: number;
}

/** Groups Pods that are not ready by their state, the largest group first. */
export function groupBySymptom(pods: readonly Pod[], now: number): Alike[] {
  const groups = new Map<string, Alike>();
  for (const pod of pods) {
    const symptom = symptomOf(pod, now);
    const group = groups.get(symptom.key) ?? { pod, symptom, count: 0 };
    groups.set(symptom.key, group);
    group.count++;
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

/** The state of a Pod that is not ready. */
export function symptomOf(pod: Pod, now: number): Symptom {
  const { phase, reason, message } = pod.status ?? {};
  // An eviction or a deadline also ends the containers, which are not to blame.
  if (phase === "Failed" && reason)
    return { key: `failed ${reason}`, message: quote(`It has failed (${reason})`, message) };
  return (
    unscheduled(pod) ??
    containerSymptom(pod, now) ??
    (phase === "Failed" ? failed() : phase === "Running" ? unready(pod) : starting(pod))
  );
}

/** The names of the claims that a Pod mounts. */
export function claimsOf({ metadata, spec }: Pod): string[] {
  return (spec?.volumes ?? []).flatMap(
    ({ name, ephemeral, persistentVolumeClaim }) =>
      persistentVolumeClaim?.claimName ?? (ephemeral ? `${metadata.name}-${name}` : []),
  );
}

/** Why a claim has no volume. Nothing, if it only waits for its Pod to be scheduled. */
export function pendingClaim(events: readonly Event[]): Finding | undefined {
  const [latest] = events;
  if (latest?.reason === "WaitForFirstConsumer" || latest?.reason === "WaitForPodScheduled") return undefined;
  // A provisioner's failure is followed by routine notes that it is waited for.
  const event = events.find(({ type }) => type === "Warning") ?? latest;
  return {
    message: event
      ? quote(`It has no volume (${event.reason})`, event.note)
      : "It has no volume, and no Event says why.",
  };
}

function unscheduled(pod: Pod): Symptom | undefined {
  const { nodeName, schedulingGates = [], schedulerName } = pod.spec ?? {};
  const scheduled = conditionOf(pod, "PodScheduled");
  if (nodeName || scheduled?.status === "True") return undefined;
  if (schedulingGates.length > 0) {
    const gates = schedulingGates.map(({ name }) => name).join(", ");
    return { key: `gated ${gates}`, message: `It is not scheduled until these gates are removed: ${gates}.` };
  }
  if (!scheduled) {
    // A scheduler that has chosen a node says nothing while a volume is being made there.
    const message = `The scheduler ${schedulerName} has not placed it on a node.`;
    return pod.status?.containerStatuses ? undefined : { key: "unplaced", message, awaitsClaims: true };
  }
  const said = (scheduled.message ?? "").replace(/ ?(no new claims to deallocate, )?preemption: .*/s, "");
  return {
    key: `unschedulable ${said.replace(/"[^"]*"|\d+/g, "")}`,
    message: quote("It cannot be scheduled", said),
    awaitsClaims: /persistentvolumeclaim|volume/i.test(said),
  };
}

function starting({ spec }: Pod): Symptom {
  const message = `Its containers have not been created yet${spec?.nodeName ? `, on node ${spec.nodeName}` : ""}.`;
  return { key: "starting", message, refine: obstacleToStart };
}

function obstacleToStart(events: readonly Event[]): Finding | undefined {
  // The scheduler tells of its success through another client, so that may be written after the kubelet's warning.
  const ofNode = events.filter(({ reason }) => reason !== "Scheduled" && reason !== "FailedScheduling");
  const warnings = standingWarnings(ofNode);
  const warning =
    warnings.find(({ note }) => !note?.includes("timed out waiting for the condition")) ?? warnings[0];
  if (!warning)
    return ofNode[0]?.reason === "Pulling" && ofNode[0].note
      ? { message: sentence(ofNode[0].note) }
      : undefined;
  const [, volume, type, name] =
    /volume "([^"]+)" ?: (secret|configmap) "([^"]+)" not found/.exec(warning.note ?? "") ?? [];
  if (!name) return { message: quote(`It cannot start (${warning.reason})`, warning.note) };
  const needed = `${type === "secret" ? "Secret" : "ConfigMap"} ${name}`;
  return {
    message: `Its volume ${volume} cannot be mounted, because the ${needed} does not exist.`,
    fix: `Create the ${needed} in namespace ${warning.metadata.namespace}.`,
  };
}

function unready(pod: Pod): Symptom {
  const gate = pod.spec?.readinessGates?.find(
    ({ conditionType }) => conditionOf(pod, conditionType)?.status !== "True",
  )?.conditionType;
  if (gate)
    return {
      key: `gate ${gate}`,
      message: quote(`Its readiness gate ${gate} is not True`, conditionOf(pod, gate)?.message),
    };
  return {
    key: "unready",
    message: quote("It is running, and is marked as not ready", conditionOf(pod, "Ready")?.message),
    refine(events) {
      if (events[0]?.reason !== "NodeNotReady") return undefined;
      return { message: `Its node ${pod.spec?.nodeName} is not ready.` };
    },
  };
}

function failed(): Symptom {
  return { key: "failed", message: "It has failed, and its status does not say why." };
}

function conditionOf({ status }: Pod, type: string) {
  return status?.conditions?.find((condition) => condition.type === type);
}
