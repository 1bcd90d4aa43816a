// With leader election, a standby keeps its watches synced and runs nothing.
import type { Cause } from "@trimtab/protocol/record";
import type { Feature } from "../controller/loop.ts";
import { endJob } from "../queue/queue.ts";
import { deposed } from "../definition/outcome.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { RunHooks } from "../run/hooks.ts";

/** A replica's standing in its election. */
export interface Leadership {
  readonly leads: boolean;
  /** Whether it has stood by for another, or has lost the lead, since it started. */
  readonly tookOver: boolean;
}

/** Lets a controller run only while the replica leads. */
export function whileLeading(leadership: Leadership): Feature {
  const leads = (): boolean => leadership.leads;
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
      const otherwise = leadership.tookOver ? "takeover" : "startup";
      for (const key of loop.selection.keys()) {
        const object = loop.selection.get(key);
        loop.forget(key, false);
        loop.queue.add(key, { type: (object && missedChangeOf(object)) ?? otherwise });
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

function missedChangeOf({
  metadata,
  status,
}: KubeObject & { status?: { observedGeneration?: number } }): Cause["type"] | undefined {
  if (metadata.deletionTimestamp) return "deleting";
  const observed = status?.observedGeneration ?? -1;
  return observed > 0 && observed < (metadata.generation ?? 0) ? "edited" : undefined;
}
