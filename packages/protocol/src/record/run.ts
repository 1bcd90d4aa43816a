// The words that events and records share. Times are in milliseconds since 1970, and durations in milliseconds.

/** How much a log line matters. */
export type LogLevel = "debug" | "info" | "warn" | "error";

/** Names an object in causes, events and logs. */
export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  /** For what was reached through `ctx.cluster`: `secret/NAME` or `serviceaccount/NAME`. */
  readonly cluster?: string | undefined;
}

/** Names one object of one controller. A namesake has another uid. */
export interface SubjectRef {
  readonly controller: string;
  readonly object: ObjectRef & { readonly uid: string };
}

/** Names one run. */
export interface RunRef extends SubjectRef {
  /** Unique across restarts: a few random characters for the start, and a count, as in `k3f9a1-12`. */
  readonly id: string;
}

/** A line of the user's code. Both numbers count from 1. */
export interface SourceLine {
  /** An absolute path on the operator's machine, after source maps. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Whatever was thrown, as JSON. An error's own fields, such as an `ApiError`'s `code`, come along. */
export interface ErrorInfo {
  readonly name: string;
  readonly message: string;
  readonly stack?: string;
  readonly [field: string]: unknown;
}

/**
 * How a run ended.
 *
 * - `ready`, `finalized`: `reconcile` or `finalize` returned.
 * - `waiting`: it returned `ctx.wait(…)`.
 * - `failed`: it threw or timed out, and is retried with backoff.
 * - `stalled`: it threw a `TerminalError`, or the object is invalid.
 * - `conflict`: a write lost a race, and the run is repeated.
 * - `cancelled`: the object went away or was paused, or the operator stopped.
 */
export type RunOutcome = "ready" | "finalized" | "waiting" | "failed" | "stalled" | "conflict" | "cancelled";

/** When an object will run again if nothing changes, and why. */
export interface NextRun {
  readonly cause: "retry" | "timer" | "resync";
  /** From the end of the run. */
  readonly delay: number;
}

/** One reason why a run was asked for. */
export interface Cause {
  /**
   * - `startup`: the object was there when the operator started.
   * - `takeover`: it was there when this replica took over the lead.
   * - `created`, `edited`, `deleting`, `deselected`: the object itself changed.
   * - `child`, `read`: a child changed, or something that the last run read.
   * - `watch`: something in `watches` changed.
   * - `external`: `operator.enqueue` asked for it.
   * - `manual`: someone asked for it through the gateway.
   * - `resumed`: its pause has ended.
   * - `rollout`: its turn in a paced rollout has come, or may be over.
   * - `retry`, `timer`, `resync`: the last run failed, asked for this, or was long ago.
   */
  readonly type:
    | "startup"
    | "takeover"
    | "created"
    | "edited"
    | "deleting"
    | "deselected"
    | "child"
    | "read"
    | "watch"
    | "external"
    | "manual"
    | "rollout"
    | "resumed"
    | "retry"
    | "timer"
    | "resync";
  /** The words given to `operator.enqueue`, those of a rollout, or how an object that is not new came into view. */
  readonly reason?: string;
  /** The child, or the object that was read or watched. */
  readonly object?: ObjectRef;
  /** What last happened to that object. */
  readonly change?: "created" | "updated" | "deleted";
  /**
   * The fields that changed, at most 20. Worked out only while a plugin listens. For an object that is watched by
   * its metadata alone, only the record has them, and only if the run read it again.
   */
  readonly paths?: readonly string[];
  /** The field managers who set them. A removal leaves no trace of its author. */
  readonly managers?: readonly string[];
  /** The ids of this operator's runs whose writes made the change. */
  readonly runs?: readonly string[];
  /** How many causes this one stands for, when several were merged. */
  readonly count?: number;
}
