// Changes that the server refuses for an existing object, but would take in a new one.
import { describeObject } from "@trimtab/protocol/record";
import { ApiError } from "../client/errors.ts";
import type { KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import type { Declaration } from "./declaration.ts";
import { Interruption } from "./outcome.ts";
import type { Scope } from "./scope.ts";

/**
 * Whether a refused change is to be made by recreating the child. Each kind words immutability its own way, so
 * the server is asked: a body that it would not create either is no reason to delete anything.
 */
export async function callsForRecreation(scope: Scope, child: Declaration, error: unknown): Promise<boolean> {
  if (!(error instanceof ApiError) || error.reason !== "Invalid") return false;
  if (!child.options.recreate) {
    if (/immutable|may not change|updates to .* are forbidden/i.test(error.message)) {
      error.message += " To have it deleted and made again, apply it with { recreate: true }.";
    }
    return false;
  }
  try {
    await scope.client.create(child.kind, child.body, { dryRun: true });
  } catch (refusal) {
    if (!(refusal instanceof ApiError) || refusal.reason !== "AlreadyExists") throw refusal;
  }
  return true;
}

/** Deletes the version that was judged. If it lingers, the run waits: its end starts the next. */
export async function makeRoom({ lookup }: ApplyHost, child: Declaration, live: KubeObject): Promise<void> {
  const { kind, name, namespace } = child;
  const { uid, resourceVersion, deletionTimestamp } = live.metadata;
  const result = deletionTimestamp
    ? "deleting"
    : await child.client.delete(kind, name, { namespace, preconditions: { uid, resourceVersion } });
  if (result !== "deleting") return;
  // One that was being adopted has no marks to route its end by. Reading it subscribes.
  if ((await lookup.get(kind, name, { namespace }))?.metadata.uid !== uid) return;
  const object = describeObject({ ...kind, namespace, name });
  throw new Interruption("waiting", "Recreating", `${object} is being deleted, to be made again`);
}
