// Which changes of an object take running Pods away. No I/O.
import { equal, valueAt } from "../../json/value.ts";
import { groupOf, type KubeBody } from "../../resource/kind.ts";
import { count, entries, fields } from "../../resource/verdict.ts";

type Typed = KubeBody & { readonly apiVersion?: string; readonly kind?: string };

const TEMPLATE = ["spec", "template"];
// These have a pod template, and leave their Pods as they are when it changes.
const NOT_ROLLING = ["batch/Job", "apps/ReplicaSet", "/ReplicationController"];
const WORKLOAD_KINDS = ["apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "/Pod"];

/** Whether a kind is one of Kubernetes' own that can keep Pods running. It needs no more than an object's metadata. */
export function isWorkloadKind(kind: Pick<Typed, "apiVersion" | "kind">): boolean {
  return WORKLOAD_KINDS.includes(nameOf(kind));
}

/** Whether an object keeps Pods running from a template, as a Deployment does. A custom resource can. */
export function isWorkload(object: Typed): boolean {
  return (
    valueAt(object, [...TEMPLATE, "spec", "containers"]) !== undefined &&
    !NOT_ROLLING.includes(nameOf(object))
  );
}

/** Whether going from one version to the next replaces Pods. Both must be the server's, with its defaults. */
export function replacesPods(before: Typed, after: Typed): boolean {
  if (nameOf(before) === "/Pod") return !equal(imagesOf(before), imagesOf(after));
  if (!isWorkload(before) || [before, after].some((each) => valueAt(each, ["spec", "replicas"]) === 0))
    return false;
  if (isManual(after)) return false;
  if (!equal(valueAt(before, TEMPLATE), valueAt(after, TEMPLATE))) return true;
  // Pods that were held back from an earlier template now get it.
  return (isManual(before) || partitionOf(after) < partitionOf(before)) && hasOldPods(before);
}

/** The same, or whether it stops them. A handler may scale a workload to zero, and change its template in a later run. */
export function takesPods(before: Typed, after: Typed): boolean {
  return replacesPods(before, after) || (runsPods(before) && !runsPods(after));
}

/** Whether the Pods are left with an old template, for whoever chose `OnDelete` to delete them in an order of its own. */
export function outdatesPods(before: Typed, after: Typed): boolean {
  const isNew = !equal(valueAt(before, TEMPLATE), valueAt(after, TEMPLATE));
  return isNew && isOnDelete(after) && runsPods(before);
}

/** Whether deleting an object, with its dependents, stops Pods that were meant to go on running. */
export function runsPods(object: Typed): boolean {
  if (nameOf(object) !== "/Pod") return isWorkload(object) && valueAt(object, ["spec", "replicas"]) !== 0;
  return !["Succeeded", "Failed"].includes(valueAt(object, ["status", "phase"]) as string);
}

function nameOf({ apiVersion = "", kind }: Typed): string {
  return `${groupOf(apiVersion)}/${kind}`;
}

function isManual(workload: Typed): boolean {
  return valueAt(workload, ["spec", "paused"]) === true || isOnDelete(workload);
}

function isOnDelete(workload: Typed): boolean {
  return valueAt(workload, ["spec", "updateStrategy", "type"]) === "OnDelete";
}

function partitionOf(workload: Typed): number {
  return count(valueAt(workload, ["spec", "updateStrategy", "rollingUpdate", "partition"]));
}

function hasOldPods(workload: Typed): boolean {
  const status = fields(valueAt(workload, ["status"]));
  const updated = status.updatedReplicas ?? status.updatedNumberScheduled;
  return count(updated) < count(status.replicas ?? status.currentNumberScheduled);
}

function imagesOf(pod: Typed): unknown[] {
  const spec = fields(valueAt(pod, ["spec"]));
  return [...entries(spec.initContainers), ...entries(spec.containers)].map(({ image }) => image);
}
