// Objects in a namespace that has just joined cannot run before its watches have synced. Their causes wait here.
import type { Cause } from "@trimtab/protocol/record";
import { EVERYWHERE, parseKey } from "../../cache/key.ts";
import type { ControllerHooks } from "../../controller/hooks.ts";
import type { Loop } from "../../controller/loop.ts";
import { endJob } from "../../queue/queue.ts";
import { mergeCause } from "../../queue/cause.ts";

/** Lets each namespace's objects run as soon as that namespace's own watches have synced. */
export function parkUntilSynced(loop: Loop): ControllerHooks {
  const { cluster, definition } = loop.host;
  // By namespace and key.
  const parked = new Map<string, Map<string, Cause[]>>();
  return {
    // Anyone can label a namespace, so one that we cannot read must hold up no other.
    canBeginWithout: (view) => view.kind.scope !== "Cluster",
    intercept(job) {
      const { namespace } = parseKey(job.key);
      if (!namespace || loop.isSyncedIn(namespace)) return false;
      if (cluster.cache.of(definition.kind).covers(namespace)) {
        const objects = parked.get(namespace) ?? new Map<string, Cause[]>();
        const merged = objects.get(job.key) ?? [];
        for (const cause of job.causes) mergeCause(merged, cause);
        parked.set(namespace, objects.set(job.key, merged));
      }
      endJob(job);
      return true;
    },
    progressed() {
      for (const [namespace, objects] of parked) {
        if (!loop.isSyncedIn(namespace)) continue;
        parked.delete(namespace);
        for (const [key, causes] of objects) for (const cause of causes) loop.queue.add(key, cause);
      }
    },
    forgot(key) {
      const { namespace = EVERYWHERE } = parseKey(key);
      const objects = parked.get(namespace);
      if (objects?.delete(key) && objects.size === 0) parked.delete(namespace);
    },
  };
}
