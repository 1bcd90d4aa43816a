// An operator that works in the namespaces which match a label selector, as they come and go.
import type { Cache } from "../../cache/cache.ts";
import { EVERYWHERE, refOf } from "../../cache/key.ts";
import type { View } from "../../cache/view.ts";
import type { LabelSelector } from "../../client/selector.ts";
import type { Loop } from "../../controller/loop.ts";
import type { EventStream } from "../../events/stream.ts";
import { Namespace } from "../../kinds/core.ts";
import { hasFinalizer } from "../../resource/metadata-edits.ts";

/** Keeps the cache's watches in the matching namespaces. One that is being deleted stays until it is gone. */
export function followNamespaces(
  cache: Cache,
  events: EventStream,
  labels: LabelSelector,
  loops: readonly Loop[],
): View {
  const view = cache.of(Namespace).selected({ labels });
  const names = new Set<string>();
  view.onNamespace(EVERYWHERE, ({ key: name, previous, current }) => {
    const object = current ?? previous;
    if (!object || names.has(name) === (current !== undefined)) return;
    if (current) {
      names.add(name);
      events.log().info(`Working in namespace ${name}`);
      cache.join(name);
    } else {
      names.delete(name);
      const count = object.metadata.deletionTimestamp
        ? 0
        : loops.reduce((sum, loop) => sum + countFinalizersIn(loop, name), 0);
      const stuck = `. ${count} of its objects have our finalizer, and cannot be deleted until it matches again`;
      events.log()[count ? "warn" : "info"](`No longer working in namespace ${name}${count ? stuck : ""}`);
      cache.leave(name);
    }
    const cause = { type: "read", object: refOf(object), change: current ? "created" : "deleted" } as const;
    for (const loop of loops) for (const topic of [name, EVERYWHERE]) loop.wake(topic, cause);
  });
  return view;
}

// How many objects in a namespace could not be deleted without this controller.
function countFinalizersIn({ host, selection }: Loop, namespace: string): number {
  const objects = (selection.all ?? selection.matching).inNamespace(namespace);
  return objects.filter((object) => hasFinalizer(object, host.identity.finalizer)).length;
}
