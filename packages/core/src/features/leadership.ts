// With leader election, a standby keeps its watches synced and runs nothing.
import type { Cause } from "@trimtab/protocol/record";
import { EVERYWHERE, keyOf } from "../cache/key.ts";
import type { Feature } from "../controller/loop.ts";
import { endJob } from "../queue/queue.ts";
import { deposed } from "../definition/outcome.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { RunHooks } from "../run/hooks.ts";

/** Lets a controller run only while `leads` says so. */
export function whileLeading(leads: () => boolean): Feature {
  const runHooks: RunHooks = {
    // A process that was frozen since the run began can get here before its timers tell that the term is over. A
    // handler may act outside the cluster with its first line, where no write is checked.
    calling() {
      if (!leads()) throw deposed();
    },
  };
  return (loop) => ({
    mayRun: leads,
    // What a standby has collected is mostly what the last leader has reconciled. The rest goes first.
    beginning() {
      for (const object of loop.selection.matching.inNamespace(EVERYWHERE)) {
        loop.forget(keyOf(object), false);
        loop.queue.add(keyOf(object), { type: causeAtTakeover(object) });
      }
    },
    intercept(job) {
      if (leads()) return false;
      endJob(job);
      return true;
    },
    run: () => runHooks,
  });
}

function causeAtTakeover({
  metadata,
  status,
}: KubeObject & { status?: { observedGeneration?: number } }): Cause["type"] {
  if (metadata.deletionTimestamp) return "deleting";
  const observed = status?.observedGeneration ?? -1;
  return observed > 0 && observed < (metadata.generation ?? 0) ? "edited" : "startup";
}
