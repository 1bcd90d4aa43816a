// Which changes cause a run, and how urgent that is. No I/O.
import type { Cause } from "@trimtab/protocol/record";
import type { Change } from "../cache/overlay.ts";
import { sightingOf } from "../diagnosis/sighting.ts";
import { equal } from "../json/value.ts";
import { hasFinalizer } from "../resource/metadata-edits.ts";
import { groupOf, type KubeObject } from "../resource/kind.ts";
import { readiness } from "../resource/readiness.ts";
import { readyWhenOf } from "../resource/ready-when.ts";

// Kubernetes gives its own kinds a generation one at a time, as 1.33 did Pods, and a kind that has none keeps whatever
// number it was created with. So in these groups a generation is believed only of the kinds that are named, which
// have one in every supported version. Custom resources always have one.
const COUNTED_KINDS = new Map<string, readonly string[]>([
  ["", ["PodTemplate", "ReplicationController"]],
  ["apiregistration.k8s.io", []],
  ["apps", ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"]],
  ["autoscaling", []],
  ["certificates.k8s.io", []],
  ["coordination.k8s.io", []],
  ["events.k8s.io", []],
  ["networking.k8s.io", ["Ingress", "IngressClass", "NetworkPolicy"]],
  ["node.k8s.io", []],
  ["rbac.authorization.k8s.io", []],
  ["resource.k8s.io", []],
  ["scheduling.k8s.io", []],
  ["storage.k8s.io", []],
]);

/**
 * Why a change of a controller's own object should run it, if it should. Of a kind that counts generations,
 * status alone does not, unless the controller's own filter has `wanted` it.
 */
export function triggerOf(
  change: Change<unknown>,
  finalizer: string,
  wanted?: boolean,
): Cause["type"] | undefined {
  const { previous, current, source } = change;
  if (!current) return undefined;
  if (previous?.metadata.uid !== current.metadata.uid) return source === "first-list" ? "startup" : "created";
  const before = previous.metadata;
  const after = current.metadata;
  if (after.deletionTimestamp && !before.deletionTimestamp) return "deleting";
  // A relist hides the steps in between, and a run may have seen one of those.
  if (source === "relist") return "edited";
  if (!after.deletionTimestamp && hasFinalizer(previous, finalizer) && !hasFinalizer(current, finalizer))
    return "edited";
  const relevant =
    wanted ??
    (!countsGenerations(current) ||
      after.generation !== before.generation ||
      !equal(before.labels, after.labels) ||
      !equal(before.annotations, after.annotations));
  return relevant ? "edited" : undefined;
}

/** Words for an object that has come into a controller's view, though it is not new and the controller has not just begun. */
export function arrivalOf(
  type: Cause["type"],
  { current, source }: Change<unknown>,
  isRunning: boolean,
  isNarrowed: boolean,
): string | undefined {
  if (type === "startup") return isRunning ? "The operator began to watch its namespace" : undefined;
  if (type !== "created" || !isNarrowed || source !== "watch" || !current) return undefined;
  // The server gives a new object generation 1, and drops the status that it was sent with.
  const { status } = current as { status?: { observedGeneration?: number } };
  const hasPast = (current.metadata.generation ?? 0) > 1 || (status?.observedGeneration ?? 0) > 0;
  return hasPast && countsGenerations(current)
    ? `The ${current.kind} came into this controller's selector or shard`
    : undefined;
}

/**
 * Whether another object's change only tells of its progress. Such a run can wait while the controller is busy, and
 * so merge with the next. A child, or an object that was read by name, has more to tell when its readiness changes.
 */
export function isProgress(change: Change<unknown>, { isListed }: { isListed: boolean }): boolean {
  const { previous, current, source } = change;
  if (source !== "watch" || !previous || !current || sightingOf(change, false).isEdit) return false;
  // A watch of metadata shows neither a status nor annotations, so its changes may be anything.
  if (equal(statusOf(previous), statusOf(current))) return false;
  if (isListed) return true;
  // A user's rule is not given the cache's own objects.
  if (typeof readyWhenOf(current) === "function") return false;
  return readiness(previous).state === readiness(current).state;
}

function statusOf(object: KubeObject & { status?: unknown }): unknown {
  return object.status;
}

function countsGenerations({ apiVersion, kind, metadata }: KubeObject): boolean {
  return (
    metadata.generation !== undefined && (COUNTED_KINDS.get(groupOf(apiVersion))?.includes(kind) ?? true)
  );
}
