// The one stream that logs, and whatever else watches an operator, are made from. Every event is plain
// JSON, and its free text has been through the redactor.
import type { Cause, ObjectRef } from "../queue/cause.ts";
import type { NextRun } from "../queue/queue.ts";

/** How much a log line matters. */
export type LogLevel = "debug" | "info" | "warn" | "error";

/** Whatever was thrown, as JSON. An error's own fields, such as an `ApiError`'s `code`, come along. */
export interface ErrorInfo {
  readonly name: string;
  readonly message: string;
  readonly stack?: string;
  readonly [field: string]: unknown;
}

/** Names one run. */
export interface RunRef {
  /** Counts up from 1 within a started operator. */
  readonly id: number;
  readonly controller: string;
  readonly object: ObjectRef & { readonly uid: string };
}

/**
 * How a run ended.
 *
 * - `ready`, `finalized`: `reconcile` or `finalize` returned.
 * - `waiting`: it returned `ctx.wait(…)`.
 * - `failed`: it threw or timed out, and is retried with backoff.
 * - `stalled`: it threw a `TerminalError`, or the object is invalid.
 * - `conflict`: a write through `ctx.client` lost a race, and the run is repeated.
 * - `cancelled`: the object went away, or the operator stopped.
 */
export type RunOutcome = "ready" | "finalized" | "waiting" | "failed" | "stalled" | "conflict" | "cancelled";

/** What an event says, by type. Durations are in milliseconds. */
export type EventBody =
  | {
      readonly type: "operator";
      readonly state: "started" | "ready" | "stopping" | "stopped";
      readonly server: string;
    }
  | {
      readonly type: "run-started";
      readonly run: RunRef;
      readonly handler: "reconcile" | "finalize";
      readonly causes: readonly Cause[];
      readonly queuedFor: number;
      readonly attempt: number;
    }
  | {
      readonly type: "read";
      readonly run: RunRef;
      readonly verb: "get" | "list";
      readonly target: Omit<ObjectRef, "name"> & { readonly name?: string | undefined };
      /** How many objects the answer held. */
      readonly found: number;
    }
  | {
      readonly type: "write";
      readonly run: RunRef;
      readonly verb: "create" | "update" | "patch" | "apply" | "delete";
      readonly target: ObjectRef & { readonly subresource?: string | undefined };
      /** `skipped` was never sent, because it would have changed nothing. */
      readonly outcome: "written" | "skipped" | "conflict" | "failed";
      readonly duration: number;
      readonly error?: ErrorInfo;
    }
  | {
      readonly type: "run-ended";
      readonly run: RunRef;
      readonly outcome: RunOutcome;
      readonly reason: string;
      readonly message: string;
      readonly error?: ErrorInfo;
      /** Whether it failed by a fault of the cluster's, which has events of its own. */
      readonly clusterFault: boolean;
      readonly writes: number;
      readonly duration: number;
      readonly next?: NextRun;
    }
  | {
      /** A change that caused no run. */
      readonly type: "ignored";
      readonly controller: string;
      readonly object: ObjectRef;
      /** `filtered` is the doing of the controller's own `triggers`. */
      readonly reason: "own-write" | "no-relevant-change" | "filtered";
      /** The child or the object that was read, unless the object itself changed. */
      readonly changed?: ObjectRef;
    }
  | {
      readonly type: "fault-began";
      readonly fault: string;
      readonly level: LogLevel;
      readonly error: ErrorInfo;
    }
  | { readonly type: "fault-ended"; readonly fault: string; readonly duration: number }
  | {
      readonly type: "log";
      readonly run?: RunRef;
      readonly level: LogLevel;
      readonly message: string;
      readonly fields?: Readonly<Record<string, unknown>>;
    };

/** Something that happened in an operator. `time` is in milliseconds since 1970. Later releases add types. */
export type OperatorEvent = EventBody & { readonly time: number };
