// Pausing and resuming, for the command and for plugins. Nothing but the annotation says whether an object is paused.
import type { Client } from "../../client/client.ts";
import { editGuarded } from "../../client/guarded-edit.ts";
import { PAUSED_ANNOTATION } from "../../definition/identity.ts";
import { NO_REASON, pauseOf } from "../../definition/paused.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import { annotationEdits } from "../../resource/metadata-edits.ts";

/**
 * Sets an object's pause, or with `undefined` removes it. One that gives no reason keeps the reason that is there.
 * Gives the object as it then is: `object` itself if it was so already, and `undefined` if it is gone.
 */
export function setPause(
  client: Client,
  kind: Kind,
  object: KubeObject,
  pause: string | undefined,
): Promise<KubeObject | undefined> {
  const { name, namespace } = object.metadata;
  return editGuarded(object, {
    plan(latest) {
      const present = pauseOf(latest);
      const isSo = present === pause || (present !== undefined && pause === NO_REASON);
      return isSo ? [] : annotationEdits(latest, PAUSED_ANNOTATION, pause);
    },
    send: (patch) => client.patch(kind, name, patch, { type: "json", namespace }),
    reread: () => client.get(kind, name, { namespace }),
    signal: undefined,
  });
}
