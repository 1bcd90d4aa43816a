// The record of one run: why it ran, what it saw, did and said, and how it ended. It is plain JSON, and already
// redacted. Users save records, so a field may be added, but none may change its meaning.
import type {
  Cause,
  ErrorInfo,
  LogLevel,
  NextRun,
  ObjectRef,
  RunOutcome,
  RunRef,
  SourceLine,
} from "./run.ts";

/** Stands where a secret value stood: for a whole value, or within text. */
export const REDACTED = "[redacted]";
/** Ends text that was too long. Alone, it stands for a value, for a list's last items or, as a key, for a map's. */
export const CUT = "… (cut)";

/** An object as on the wire, without `managedFields` and kubectl's `last-applied-configuration`. */
export type Snapshot = Readonly<Record<string, unknown>>;

/** What a call named. A list has no name, and an empty `name` is one that the server had yet to choose. */
export interface Target extends Omit<ObjectRef, "name"> {
  readonly name?: string | undefined;
  readonly subresource?: string | undefined;
}

/** When a call was made, and by which line. */
export interface Call {
  /** From the start of the run. */
  readonly at: number;
  readonly duration: number;
  /** Absent for what the runtime did by itself. */
  readonly source?: SourceLine;
  readonly error?: ErrorInfo;
}

/** One question that the handler asked, with its answer. */
export interface RecordedRead extends Call {
  /** `client` is `ctx.client`, and the others are the methods of `ctx`. */
  readonly call: "get" | "list" | "children" | "isServed" | "client";
  readonly target: Target;
  /** The selectors of a list, in their canonical text. */
  readonly labels?: string;
  readonly fields?: string;
  /** The answer. It is empty for an object that is absent. */
  readonly objects: readonly Snapshot[];
  /** How many more objects the answer held. */
  readonly omitted?: number;
  /** The answer of `isServed`. */
  readonly served?: boolean;
}

/** One field that a write changed. A field that was added has no `before`, and one that was removed no `after`. */
export interface FieldChange {
  readonly path: readonly (string | number)[];
  readonly before?: unknown;
  readonly after?: unknown;
}

/** One write that was sent, or was found not to be needed. */
export interface RecordedWrite extends Call {
  /**
   * What asked for it: a method of `ctx` (`apply` stands for `applyAll` too), `ctx.client`, or the runtime's care
   * of the object's status, its finalizer, a hold or an Event. One call can make several writes, as after a conflict.
   */
  readonly call:
    | "apply"
    | "create"
    | "patch"
    | "delete"
    | "prune"
    | "exec"
    | "portForward"
    | "client"
    | "status"
    | "finalizer"
    | "hold"
    | "event";
  /**
   * An `exec` has the `body` `{ command, container }` and the `result` `{ exitCode, stdout, stderr }`, and is `written`
   * whatever its exit code. A `portForward` has the `body` `{ port }`. Neither has an `effect`.
   */
  readonly verb: "create" | "update" | "patch" | "apply" | "delete" | "exec" | "portForward";
  readonly target: Target & { readonly name: string };
  /** `skipped` was never sent, because it would have changed nothing. */
  readonly outcome: "written" | "skipped" | "conflict" | "failed";
  /** What it did to the object. Absent unless it was written. */
  readonly effect?: "created" | "updated" | "deleted";
  /** Set if the object was not ours, and only `adopt` allowed this. */
  readonly adopts?: boolean | undefined;
  /**
   * What an update changed. Undone from last to first, they turn `result` into the object as it was. It is absent
   * if the earlier version was not at hand.
   */
  readonly changes?: readonly FieldChange[];
  /** How many more changes there were. */
  readonly omitted?: number;
  /** The body as the handler gave it, for `apply`, `create` and `client`. Also the patch of any write that failed. */
  readonly body?: unknown;
  /** The object afterwards, as the handler got it back. For a deletion, the object as it was. */
  readonly result?: Snapshot;
}

/** One line of `ctx.log`. */
export interface RecordedLog {
  readonly at: number;
  readonly level: LogLevel;
  readonly message: string;
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly source?: SourceLine;
}

/** One call of `ctx.event`. */
export interface RecordedEvent {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
}

/** A child, or an object that was read, as it was when the run ended. */
export interface Related {
  readonly relation: "child" | "read";
  readonly object: ObjectRef;
  readonly state: "ready" | "progressing" | "failed" | "absent";
  /** Why it is not ready. */
  readonly message?: string;
  /** Of a child that the run did not apply: whether a prune of its kind would delete it. */
  readonly prunable?: boolean | undefined;
  /** Of a prunable child, since a prune may choose by them. */
  readonly labels?: Snapshot | undefined;
}

/** What discovery has said of a kind. One that is not served has neither `plural` nor `error`. */
export interface RecordedKind extends Pick<ObjectRef, "apiVersion" | "kind" | "cluster"> {
  readonly plural?: string | undefined;
  readonly scope?: "Namespaced" | "Cluster" | undefined;
  /** Why it could not be looked up or, if it has a `plural`, why its children could not be listed. */
  readonly error?: ErrorInfo | undefined;
}

/** Everything that is known of one run. */
export interface RunRecord {
  readonly run: RunRef;
  /** The operator's name. */
  readonly operator: string;
  readonly handler: "reconcile" | "finalize";
  readonly causes: readonly Cause[];
  /** 1, plus the failures in a row before this run. */
  readonly attempt: number;
  readonly queuedFor: number;
  readonly started: number;
  readonly duration: number;

  /** The object that the handler was given, before its schema filled in defaults. */
  readonly object: Snapshot;
  /** The answers of `ctx.now()`, in order. */
  readonly clock: readonly number[];
  /** Each list is in the order in which its calls ended. */
  readonly reads: readonly RecordedRead[];
  readonly writes: readonly RecordedWrite[];
  readonly logs: readonly RecordedLog[];
  readonly events: readonly RecordedEvent[];
  /** The object's children, and what the run read by name. */
  readonly related: readonly Related[];
  /** The kinds that were looked up during the run, at most 500. */
  readonly kinds?: readonly RecordedKind[] | undefined;
  /** The object's status when the run had ended. */
  readonly status?: Snapshot;
  /** How many entries of each list were left out, past its limit. */
  readonly omitted?: Readonly<Partial<Record<"clock" | "reads" | "writes" | "logs" | "related", number>>>;

  readonly outcome: RunOutcome;
  readonly reason: string;
  readonly message: string;
  readonly error?: ErrorInfo;
  /** The line that threw, or that called `ctx.wait`. */
  readonly source?: SourceLine;
  readonly next?: NextRun;
}
