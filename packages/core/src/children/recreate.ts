// Changes that the server refuses for an existing object, but would take in a new one.
import { describeObject } from "@trimtab/protocol/record";
import { ApiError } from "../client/errors.ts";
import { Interruption } from "../definition/outcome.ts";
import { isBuiltIn } from "../resource/built-in.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { Declaration } from "./declaration.ts";
import type { OwnerRun } from "./owner-run.ts";
import { isStatefulSet, noteSuccession } from "./stateful-set.ts";

// Replacing one of these loses nothing that its declaration does not bring back.
const REPLACEABLE = new Set([
  "ConfigMap",
  "Secret",
  "Service",
  "Deployment",
  "ReplicaSet",
  "DaemonSet",
  "StatefulSet",
  "Job",
  "RoleBinding",
  "ClusterRoleBinding",
  "StorageClass",
  "PriorityClass",
]);

/**
 * Whether a refused change is to be made by recreating the child. Each kind words immutability its own way, so
 * the server is asked: a body that it would not create either is no reason to delete anything.
 */
export async function callsForRecreation(
  run: OwnerRun,
  child: Declaration,
  error: ApiError,
): Promise<boolean> {
  const { kind, options } = child;
  if (options.recreate) return checkCreatable(run, child).then(() => true);
  const isHarmless = !options.keep && isBuiltIn(kind) && REPLACEABLE.has(kind.kind);
  if (isHarmless && isImmutability(error)) {
    const spared = isStatefulSet(kind) ? " Its Pods and volumes stay." : "";
    error.message += ` To have it replaced, apply it with { recreate: true }.${spared}`;
  }
  return false;
}

/** Whether the server's words say that a field cannot change. */
export function isImmutability({ message }: ApiError): boolean {
  return /immutable|may not change|updates to .* are forbidden/i.test(message);
}

/** Throws the server's objection to the body itself, if it has one. */
export async function checkCreatable(run: OwnerRun, { kind, body }: Declaration): Promise<void> {
  try {
    await run.clients.running.create(kind, body, { dryRun: true });
  } catch (refusal) {
    if (!(refusal instanceof ApiError) || refusal.reason !== "AlreadyExists") throw refusal;
  }
}

/** Deletes the version that was judged. If it lingers, the run waits: its end starts the next. */
export async function makeRoom(run: OwnerRun, child: Declaration, live: KubeObject): Promise<void> {
  const { kind, name, namespace } = child;
  const { uid, resourceVersion, deletionTimestamp } = live.metadata;
  if (!deletionTimestamp) await run.beforeWrite({ verb: "recreate", kind, live });
  const isNoted = isStatefulSet(kind) && (await noteSuccession(run, child, live));
  // A StatefulSet would take all its Pods along at once, and perhaps their volumes. The next one adopts them.
  const propagation = isStatefulSet(kind) ? "Orphan" : "Background";
  const result = deletionTimestamp
    ? "deleting"
    : await run.clients.running.delete(kind, name, {
        "~origin": child.origin,
        namespace,
        propagation,
        preconditions: { uid, resourceVersion },
      });
  // One that was being adopted has no marks to route its end by. Reading it subscribes.
  const isGone =
    result !== "deleting" || (await run.lookup.get(kind, name, { namespace }))?.metadata.uid !== uid;
  if (isGone && !isNoted) return;
  const message = `${describeObject({ ...kind, namespace, name })} is being deleted, to be made again`;
  // This run's body lacks what has just been noted, and the deletion's echo alone would start no other.
  throw isGone
    ? run.dependencies.repeat("Recreating", message)
    : new Interruption("waiting", "Recreating", message);
}
