// State: what is so now. It travels as rows of tables, and a newer row replaces an older one.
import type {
  Crash,
  Deletion,
  Diagnosis,
  IgnoreReason,
  NextRun,
  ObjectRef,
  PauseInfo,
  Related,
  ReplicaInfo,
  RolloutInfo,
  Snapshot,
  SubjectRef,
  WatchInfo,
} from "../record/index.ts";
import type { EventOf, RunSummary } from "./entry.ts";
import type { Roster } from "./roster.ts";

/** The operator behind a gateway. `instance` changes when it restarts. */
export interface OperatorState extends Omit<EventOf<"operator">, "type" | "crash"> {
  readonly started: number;
  /** Which of its processes this is. Absent in the first moment of a start. */
  readonly replica?: ReplicaInfo | undefined;
  /** What ended this start, if it is `stopping` or `stopped`. Otherwise what ended the start before it. */
  readonly crash?: (Crash & { readonly time: number }) | undefined;
}

/** Whether an operator has said that it is stopping, or has stopped. */
export function isEnding(operator: Pick<OperatorState, "state"> | undefined): boolean {
  return operator?.state === "stopping" || operator?.state === "stopped";
}

interface LastRun extends Pick<
  RunSummary,
  "duration" | "attempt" | "outcome" | "reason" | "message" | "source"
> {
  readonly id: string;
  readonly ended: number;
  readonly handler?: RunSummary["handler"] | undefined;
  /** The first of the runs in a row that have ended with this outcome and reason, unless it is this one. */
  readonly first?: { readonly id: string; readonly ended: number } | undefined;
}

/** One object of one controller, from when it is first seen until it is gone. A standby has none. */
export interface ObjectState extends SubjectRef {
  /** The run in progress. */
  readonly running?: { readonly id: string; readonly started: number } | undefined;
  /** The last run that ended, other than by a conflict or by being cancelled, if there is such a run. */
  readonly last?: LastRun | undefined;
  /** When it will run if nothing changes, in milliseconds since 1970. */
  readonly next?: { readonly cause: NextRun["cause"]; readonly at: number } | undefined;
  readonly paused: boolean;
  /** Only while it is paused. */
  readonly pause?: PauseInfo | undefined;
  /** Only while it is being deleted. */
  readonly deleting?: Deletion | undefined;
  /** How many runs have ended since the operator started. */
  readonly runs: number;
  readonly children: number;
  readonly readyChildren: number;
  /** A client adds this to a row that may no longer be so: when it was last known to be. */
  readonly asOf?: number | undefined;
}

/** The depth of one controller's queue. */
export type QueueState = Pick<EventOf<"queue">, "waiting" | "running">;

/** A fault of the cluster's that has begun and not ended. */
export interface FaultState extends Pick<EventOf<"fault-began">, "level" | "error" | "source"> {
  readonly since: number;
}

/** The faults that `trimtab dev` tells of: a save that did not load, and an operator's process that does not answer. */
export const [LOAD_FAULT, FROZEN_FAULT] = ["load", "frozen"];

/** The row of each table. Keys: `operator`, `subjectKey(…)`, an id, an id, the fault's name, twice the controller's name, and `roster`. */
export interface Rows {
  readonly operator: OperatorState;
  readonly objects: ObjectState;
  readonly watches: WatchInfo;
  /** One that objects share has a row for each of them. These have the same `id`, and each a key of its own. */
  readonly diagnoses: Diagnosis & { readonly since: number };
  readonly faults: FaultState;
  readonly queues: QueueState;
  /** Only while one is under way. */
  readonly rollouts: RolloutInfo;
  /** A relay's only row. */
  readonly roster: Roster;
}

/** A row's new value. One without `value` was removed. */
export type RowChange = {
  [Table in keyof Rows]: { readonly table: Table; readonly key: string; readonly value?: Rows[Table] };
}[keyof Rows];

/** The key of an object's row. */
export function subjectKey({ controller, object }: SubjectRef): string {
  return `${controller}/${object.uid}`;
}

/** The changes that caused no run for one reason: how many, and the last of them. */
export interface IgnoredChanges {
  readonly reason: IgnoreReason;
  readonly count: number;
  readonly time: number;
  readonly changed?: ObjectRef | undefined;
  readonly paths?: readonly string[] | undefined;
}

/** All that a gateway knows of one object. */
export interface ObjectDetail extends ObjectState {
  /** It was deleted, or has not run since the operator restarted, and this comes from history. */
  readonly gone: boolean;
  /** The object as its last run was given it, and its status after that run. Absent once the record is evicted. */
  readonly snapshot?: Snapshot | undefined;
  readonly status?: Snapshot | undefined;
  readonly related: readonly Related[];
  readonly ignored: readonly IgnoredChanges[];
}

/** One second of one controller. Durations are of the runs that ended in it. */
export interface Sample {
  /** The start of the second, in milliseconds since 1970. */
  readonly time: number;
  readonly runs: number;
  /** Runs that failed or stalled. */
  readonly errors: number;
  readonly totalDuration: number;
  readonly maxDuration: number;
  /** The greatest depth of the queue. */
  readonly waiting: number;
}
