// The one stream that logs, and whatever else watches an operator, are made from. Every event is plain
// JSON, and its free text has been through the redactor.
import type { AdmissionRecord } from "./admission.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { RunRecord } from "./record.ts";
import type {
  Cause,
  ErrorInfo,
  LogLevel,
  NextRun,
  ObjectRef,
  RunOutcome,
  RunRef,
  SourceLine,
  SubjectRef,
} from "./run.ts";

/** A kind, with every name that kubectl knows it by. */
export interface KindInfo {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly singular: string;
  readonly shortNames: readonly string[];
  readonly scope: "Namespaced" | "Cluster";
}

/** What a controller is. */
export interface ControllerInfo {
  readonly name: string;
  readonly kind: KindInfo;
  readonly concurrency: number;
}

/** One watch of a kind, in one namespace or in all. */
export interface WatchInfo {
  readonly id: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  /** `missing`: the kind is not served. `closed`: the watch is no longer needed, and will not be heard of again. */
  readonly state: "loading" | "synced" | "missing" | "down" | "forbidden" | "closed";
  /** What is wrong. */
  readonly message?: string;
}

/** The shard of the objects that are assigned to none. */
export const DEFAULT_SHARD = "default";

/** One process among an operator's others. */
export interface ReplicaInfo {
  /** The host's name, which in a cluster is the Pod's, and the id of this start. */
  readonly identity: string;
  /** Absent unless the operator is sharded. */
  readonly shard?: string | undefined;
  /** `alone`: it holds no election. */
  readonly role: "alone" | "leader" | "standby";
  readonly lease?: string | undefined;
  /** The identity of whoever holds the Lease, if that is known. */
  readonly leader?: string | undefined;
}

/** How far one controller's paced restarts have come. With nothing restarting and nothing waiting, none is under way. */
export interface RolloutInfo {
  readonly controller: string;
  readonly atOnce: number;
  /** The objects that have a place, each with when it got it, in milliseconds since 1970. */
  readonly restarting: readonly { readonly object: ObjectRef; readonly since: number }[];
  readonly waiting: number;
  /** How many this process has seen become ready again, since none was under way. */
  readonly done: number;
}

/** The `reason` of a run that has ended by waiting for a place in a rollout. */
export const AWAITS_ROLLOUT = "AwaitingRollout";

/** What is known of an object's pause. */
export interface PauseInfo {
  /** The words in the annotation, unless it is only `"true"`. */
  readonly reason?: string | undefined;
  /** Whether the object is being deleted, and waits to be finalized. */
  readonly holdsDeletion?: boolean | undefined;
}

/** The name of the error that stands for a crash of which the process could not tell, as when it was killed. */
export const SILENT_CRASH = "ProcessEnded";

/** An error that ends the process. */
export interface Crash {
  readonly error: ErrorInfo;
  /** The run that started the work which threw it, if that is known. */
  readonly run?: RunRef;
  /** The line that threw. */
  readonly source?: SourceLine | undefined;
}

/** What is known of an object that is being deleted. */
export interface Deletion {
  /** Its `deletionTimestamp`, in milliseconds since 1970. */
  readonly since: number;
  /** What it waits for. */
  readonly finalizers: readonly string[];
}

/** Why a change caused no run. `filtered` is the doing of the controller's own `triggers`. */
export type IgnoreReason = "own-write" | "no-relevant-change" | "filtered" | "paused";

/** What an event says, by type. */
export type EventBody =
  | {
      /** After `started`, nothing that an earlier start said of objects, watches or diagnoses holds any more. */
      readonly type: "operator";
      readonly state: "started" | "ready" | "stopping" | "stopped";
      readonly name: string;
      /** The first part of the ids of this start's runs. */
      readonly instance: string;
      readonly server: string;
      readonly controllers: readonly ControllerInfo[];
      /** With `stopping` and `stopped`, if an error that nobody caught is ending the process. */
      readonly crash?: Crash;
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
      readonly type: "run-ended";
      readonly run: RunRef;
      readonly outcome: RunOutcome;
      readonly reason: string;
      readonly message: string;
      readonly error?: ErrorInfo;
      /** Whether it failed by a fault of the cluster's, which has events of its own. */
      readonly clusterFault: boolean;
      /** How many writes the server accepted. */
      readonly writes: number;
      /** How many were not sent, since they would have changed nothing. */
      readonly skipped?: number;
      readonly duration: number;
      readonly next?: NextRun;
      /** Absent if no plugin wanted details when the run began. */
      readonly record?: RunRecord;
    }
  | ({
      /** A change that caused no run. */
      readonly type: "ignored";
      readonly reason: IgnoreReason;
      /** The child or the object that was read, unless the object itself changed. */
      readonly changed?: ObjectRef;
      /** The fields that changed, unless it was our own write. */
      readonly paths?: readonly string[];
    } & SubjectRef)
  | ({
      /**
       * - `seen`: it is this controller's, and its first run is queued.
       * - `deleting`: it is being deleted. This is told again when its finalizers change.
       * - `gone`: it no longer exists, or is no longer this controller's. Its last run may end after that.
       */
      readonly type: "object";
      readonly state: "seen" | "paused" | "resumed" | "deleting" | "gone";
      /** With `deleting`. */
      readonly deleting?: Deletion | undefined;
      /** With `paused`, which is told again when this changes. */
      readonly pause?: PauseInfo | undefined;
    } & SubjectRef)
  | {
      /** What a plugin asked for has been done, or with `error` has failed. A run has only been queued. */
      readonly type: "action-ended";
      readonly action: Action;
      readonly error?: ErrorInfo;
    }
  | {
      /** Told when it has changed, at most five times a second. */
      readonly type: "queue";
      readonly controller: string;
      readonly waiting: number;
      readonly running: number;
    }
  | {
      /** Told after `started`, and whenever it changes. */
      readonly type: "replica";
      readonly replica: ReplicaInfo;
    }
  | {
      /** Told when a controller that has a `rollout` begins to run, and on each change, at most five times a second. */
      readonly type: "rollout";
      readonly rollout: RolloutInfo;
    }
  | { readonly type: "admission"; readonly admission: AdmissionRecord }
  | {
      /** One call of a conversion webhook, which is named as its CRD is. */
      readonly type: "conversion";
      readonly webhook: string;
      readonly objects: number;
      readonly duration: number;
      readonly error?: ErrorInfo;
    }
  | { readonly type: "watch"; readonly watch: WatchInfo }
  | { readonly type: "diagnosis-began"; readonly diagnosis: Diagnosis }
  | {
      /**
       * An object shares a diagnosis that has begun, and has this evidence of its own. If it is the object that the
       * diagnosis began with, this replaces what was said of it.
       */
      readonly type: "diagnosis-joined";
      readonly diagnosis: Diagnosis & { readonly subject: SubjectRef };
    }
  | {
      /** An object no longer shares a diagnosis, and others still do. */
      readonly type: "diagnosis-left";
      readonly id: string;
      readonly subject: SubjectRef;
    }
  | { readonly type: "diagnosis-ended"; readonly id: string }
  | {
      readonly type: "fault-began";
      readonly fault: string;
      readonly level: LogLevel;
      readonly error: ErrorInfo;
      /** The line that threw, if the user's code did. */
      readonly source?: SourceLine | undefined;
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

/** What a plugin can ask of an operator. `pause` and `resume` set and remove the annotation `trimtab.dev/paused`. */
export interface Action {
  readonly type: "reconcile" | "pause" | "resume";
  readonly controller: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  /** Why it is paused. */
  readonly reason?: string | undefined;
}
