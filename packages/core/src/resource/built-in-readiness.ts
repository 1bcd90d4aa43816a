// The built-in kinds that do not say in a Ready condition whether they are ready.
import { condition, count, entries, fields, quoting, verdict } from "./verdict.ts";
import type { Observed, Readiness } from "./verdict.ts";

/** The judge of each such kind, by `group/Kind`. */
export const BUILT_IN_READINESS: ReadonlyMap<string, (object: Observed) => Readiness> = new Map([
  ["apps/Deployment", deployment],
  ["apps/StatefulSet", statefulSet],
  ["apps/DaemonSet", daemonSet],
  ["apps/ReplicaSet", replicaSet],
  ["/ReplicationController", replicaSet],
  ["batch/Job", job],
  ["/Pod", pod],
  ["/PersistentVolumeClaim", claim],
  ["/Service", service],
  ["policy/PodDisruptionBudget", disruptionBudget],
  ["apiextensions.k8s.io/CustomResourceDefinition", customResourceDefinition],
  ["apiregistration.k8s.io/APIService", apiService],
]);

// A container that waits for one of these has already been tried, or can never start.
const STUCK = new Set<unknown>([
  "CrashLoopBackOff",
  "ImagePullBackOff",
  "InvalidImageName",
  "ErrImageNeverPull",
]);

function unseen({ status }: Observed): Readiness | undefined {
  if (count(status.observedGeneration) > 0) return undefined;
  return verdict("progressing", "NotObserved", "Its controller has not seen it yet");
}

function shortOf(wanted: number, actual: unknown, state: string): Readiness | undefined {
  if (count(actual) >= wanted) return undefined;
  return verdict("progressing", "RollingOut", `${count(actual)} of ${wanted} Pods are ${state}`);
}

function surplus(wanted: number, actual: unknown): Readiness | undefined {
  if (count(actual) <= wanted) return undefined;
  return verdict("progressing", "RollingOut", `${count(actual)} Pods exist, and ${wanted} are wanted`);
}

function available(wanted: number): Readiness {
  return verdict("ready", "Available", `${wanted} of ${wanted} Pods are available`);
}

function replicaFailure({ status }: Observed): Readiness | undefined {
  const failure = condition(status, "ReplicaFailure", "True");
  return failure && quoting(failure, verdict("progressing", "ReplicaFailure", "Pods cannot be created"));
}

function deployment(object: Observed): Readiness {
  const { spec, status } = object;
  const progress = condition(status, "Progressing");
  if (progress?.reason === "ProgressDeadlineExceeded") {
    return quoting(progress, verdict("failed", "ProgressDeadlineExceeded", "The rollout has timed out"));
  }
  const wanted = count(spec.replicas, 1);
  return (
    unseen(object) ??
    replicaFailure(object) ??
    shortOf(wanted, status.updatedReplicas, "up to date") ??
    surplus(wanted, status.replicas) ??
    shortOf(wanted, status.availableReplicas, "available") ??
    available(wanted)
  );
}

function statefulSet(object: Observed): Readiness {
  const { spec, status } = object;
  const wanted = count(spec.replicas, 1);
  const strategy = fields(spec.updateStrategy);
  // Pods below the partition, and all Pods under OnDelete, are meant to stay as they are.
  const toUpdate =
    strategy.type === "OnDelete" ? 0 : wanted - count(fields(strategy.rollingUpdate).partition);
  return (
    unseen(object) ??
    shortOf(toUpdate, status.updatedReplicas, "up to date") ??
    surplus(wanted, status.replicas) ??
    shortOf(wanted, status.availableReplicas, "available") ??
    available(wanted)
  );
}

function daemonSet(object: Observed): Readiness {
  const { spec, status } = object;
  const wanted = count(status.desiredNumberScheduled);
  const toUpdate = fields(spec.updateStrategy).type === "OnDelete" ? 0 : wanted;
  return (
    unseen(object) ??
    shortOf(toUpdate, status.updatedNumberScheduled, "up to date") ??
    shortOf(wanted, status.numberAvailable, "available") ??
    available(wanted)
  );
}

function replicaSet(object: Observed): Readiness {
  const wanted = count(object.spec.replicas, 1);
  return (
    unseen(object) ??
    replicaFailure(object) ??
    surplus(wanted, object.status.replicas) ??
    shortOf(wanted, object.status.availableReplicas, "available") ??
    available(wanted)
  );
}

function job({ spec, status }: Observed): Readiness {
  const failure = condition(status, "Failed", "True");
  if (failure) return quoting(failure, verdict("failed", "JobFailed", "The Job has failed"));
  if (condition(status, "Complete", "True")) return verdict("ready", "Complete", "The Job has completed");
  if (spec.suspend === true) return verdict("progressing", "Suspended", "The Job is suspended");
  const progress = `${count(status.active)} Pods are active, and ${count(status.succeeded)} have succeeded`;
  return verdict("progressing", "Running", progress);
}

function pod({ status }: Observed): Readiness {
  if (status.phase === "Succeeded") return verdict("ready", "Succeeded", "The Pod has completed");
  if (status.phase === "Failed") return quoting(status, verdict("failed", "PodFailed", "The Pod has failed"));
  if (condition(status, "Ready", "True")) return verdict("ready", "Ready", "The Pod is ready");

  for (const container of [...entries(status.initContainerStatuses), ...entries(status.containerStatuses)]) {
    const waiting = fields(fields(container.state).waiting);
    if (STUCK.has(waiting.reason))
      return quoting(waiting, verdict("failed", "Stuck", "A container cannot start"));
  }
  const obstacle = condition(status, "PodScheduled", "False") ?? condition(status, "Ready");
  return quoting(obstacle, verdict("progressing", "Starting", "The Pod is not ready yet"));
}

function claim({ status }: Observed): Readiness {
  if (status.phase === "Bound") return verdict("ready", "Bound", "The claim has a volume");
  if (status.phase === "Lost") return verdict("failed", "Lost", "The claim's volume no longer exists");
  return verdict("progressing", "Pending", "The claim has no volume yet");
}

function service({ spec, status }: Observed): Readiness {
  return spec.type === "LoadBalancer" && entries(fields(status.loadBalancer).ingress).length === 0
    ? verdict("progressing", "AddressPending", "The load balancer has no address yet")
    : verdict("ready", "Ready", "The Service is set up");
}

function disruptionBudget(object: Observed): Readiness {
  return unseen(object) ?? verdict("ready", "Observed", "The budget is in force");
}

function customResourceDefinition({ status }: Observed): Readiness {
  const conflict = condition(status, "NamesAccepted", "False");
  if (conflict)
    return quoting(conflict, verdict("failed", "NameConflict", "Another CRD has one of its names"));
  return condition(status, "Established", "True")
    ? verdict("ready", "Established", "The kind is served")
    : verdict("progressing", "Installing", "The kind is not served yet");
}

function apiService({ status }: Observed): Readiness {
  return condition(status, "Available", "True")
    ? verdict("ready", "Available", "The API is served")
    : quoting(
        condition(status, "Available"),
        verdict("progressing", "Unavailable", "The API is not served yet"),
      );
}
