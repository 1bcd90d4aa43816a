// Why an object is as it is, from what the cluster says now. An operator works this out only when it is asked.
import type { Snapshot } from "./record.ts";
import type { ObjectRef } from "./run.ts";

/** Names the object to explain. A namespaced kind without a `namespace` is looked for in all of them. */
export interface Inquiry {
  readonly controller: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

/** One fact that explains an object's state. It was read from the cluster, and is never a guess. */
export interface RootCause {
  /** The way down to what explains it, as from a Deployment to its Pod. Empty if the object itself does. */
  readonly chain: readonly ObjectRef[];
  /** What is so of the last of `chain`, in whole sentences. */
  readonly message: string;
  readonly fix?: string | undefined;
}

/** An operator's answer to an `Inquiry`. */
export interface Explanation {
  /**
   * - `selected`: the object exists, and is this controller's.
   * - `left-out`: it exists, and a selector, a list of namespaces or a shard leaves it out.
   * - `absent`: the API server has no such object.
   * - `unknown`: it could not be read.
   */
  readonly presence: "selected" | "left-out" | "absent" | "unknown";
  /** If it is left out because it is assigned to another shard: that shard. */
  readonly otherShard?: string | undefined;
  /** Why it is left out, unknown, not ready or not yet deleted. Empty if there is nothing to explain. */
  readonly causes: readonly RootCause[];
  /** The status of a selected object, which someone may have edited since its last run. */
  readonly status?: Snapshot | undefined;
  /** When the cluster was read. */
  readonly time: number;
}
