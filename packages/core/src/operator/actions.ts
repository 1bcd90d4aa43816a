// What plugins ask of an operator. A pause is a write to the cluster, so how it went is told later, as an event.
import type { Action } from "@trimtab/protocol/record";
import { keyFor } from "../cache/key.ts";
import type { Loop } from "../controller/loop.ts";
import { pauseFor, pauseOf } from "../definition/paused.ts";
import { describeError } from "../events/serialize.ts";
import { setPause } from "../features/pausing/annotate.ts";
import type { KubeObject } from "../resource/kind.ts";

/** Begins an action, and says whether the controller has the object. If so, `action-ended` follows. */
export function act(loop: Loop, action: Action): boolean {
  const { events } = loop.host;
  const key = keyFor(action.namespace, action.name);
  const object = loop.selection.get(key);
  if (!object) return false;
  const isRun = action.type === "reconcile";
  if (isRun && pauseOf(object) === undefined && !loop.enqueue(key, { type: "manual" })) return false;
  (isRun ? checkRunnable(object) : annotate(loop, object, action)).then(
    () => events.emit({ type: "action-ended", action }),
    (thrown: unknown) => {
      const error = describeError(thrown, events.redactor);
      events.log().warn(`Could not ${action.type} ${object.kind} ${key}: ${error.message}`);
      events.emit({ type: "action-ended", action, error });
    },
  );
  return true;
}

function checkRunnable(object: KubeObject): Promise<void> {
  return pauseOf(object) === undefined
    ? Promise.resolve()
    : Promise.reject(new Error("It is paused. Resume it first."));
}

// It is a person's edit, so a standby may make it too. The cache may be behind the last such edit.
async function annotate({ host }: Loop, { metadata }: KubeObject, { type, reason }: Action): Promise<void> {
  const { cluster, identity, definition } = host;
  const pause = type === "pause" ? pauseFor(reason) : undefined;
  const caller = { signal: cluster.closing, anyReplica: true };
  const client = cluster.client({ fieldManager: identity.operator, caller });
  const live = await client.get(definition.kind, metadata.name, { namespace: metadata.namespace });
  if (live?.metadata.uid !== metadata.uid || !(await setPause(client, definition.kind, live, pause)))
    throw new Error("It has been deleted.");
}
