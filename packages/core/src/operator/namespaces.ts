// An operator that works in the namespaces which match a label selector, as they come and go.
import { EVERYWHERE, type View } from "../cache/view.ts";
import type { LabelSelector } from "../client/selector.ts";
import { Namespace } from "../kinds/core.ts";
import type { OperatorEnvironment } from "../reconcile/environment.ts";
import type { Loop } from "../reconcile/loop.ts";
import { refOf } from "../reconcile/triggers.ts";

/** Keeps the cache's watches in the matching namespaces. One that is being deleted stays until it is gone. */
export function followNamespaces(
  { cache, events }: OperatorEnvironment,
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
    } else {
      names.delete(name);
      const held = object.metadata.deletionTimestamp
        ? 0
        : loops.reduce((sum, loop) => sum + loop.countHeldIn(name), 0);
      const stuck = `. ${held} of its objects have our finalizer, and cannot be deleted until it matches again`;
      events.log()[held ? "warn" : "info"](`No longer working in namespace ${name}${held ? stuck : ""}`);
    }
    cache.workIn([...names]);
    const cause = { type: "read", object: refOf(object), change: current ? "created" : "deleted" } as const;
    for (const loop of loops) for (const topic of [name, EVERYWHERE]) loop.wake(topic, cause);
  });
  return view;
}
