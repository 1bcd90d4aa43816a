// Which changes of an object take running Pods away. No I/O.
import { equal, valueAt } from "../../json/value.ts";
import { groupOf, type KubeBody } from "../../resource/kind.ts";

type Typed = KubeBody & { readonly apiVersion?: string; readonly kind?: string };

const TEMPLATE = ["spec", "template"];
// These have a pod template, and leave their Pods as they are when it changes.
const NOT_ROLLING = ["batch/Job", "apps/ReplicaSet", "/ReplicationController"];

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
  const isManual =
    valueAt(after, ["spec", "paused"]) === true ||
    valueAt(after, ["spec", "updateStrategy", "type"]) === "OnDelete";
  return !isManual && !equal(valueAt(before, TEMPLATE), valueAt(after, TEMPLATE));
}

/** Whether deleting an object, with its dependents, stops Pods that were meant to go on running. */
export function runsPods(object: Typed): boolean {
  if (nameOf(object) !== "/Pod") return isWorkload(object) && valueAt(object, ["spec", "replicas"]) !== 0;
  return !["Succeeded", "Failed"].includes(valueAt(object, ["status", "phase"]) as string);
}

function nameOf({ apiVersion = "", kind }: Typed): string {
  return `${groupOf(apiVersion)}/${kind}`;
}

function imagesOf(pod: Typed): unknown[] {
  return (valueAt(pod, ["spec", "containers"]) as { image?: string }[]).map(({ image }) => image);
}
