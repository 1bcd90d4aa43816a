// What a version of an operator would do to a cluster. It is plain JSON, and already redacted. Users save plans and
// read them in scripts, so a field may be added, but none may change its meaning.
import type { ErrorInfo, ObjectRef, RecordedWrite, SourceLine } from "../record/index.ts";

/** The `format` of every plan. */
export const PLAN_FORMAT = "trimtab-plan";
/** The newest `version` that this release reads, and the one that it writes. */
export const PLAN_VERSION = 1;

/**
 * What can happen to an object, in the order in which a plan tells of it.
 *
 * - `restart`: its Pods are replaced.
 * - `delete`: something is deleted, or deleted and made again.
 * - `refused`: the API server refuses a write.
 * - `failing`: its handler fails for another reason.
 * - `unplanned`: the plan could not follow its handler, or it is paused.
 * - `change`: something is written, and it is none of the above.
 * - `status`: only its status changes.
 */
export const VERDICTS = ["restart", "delete", "refused", "failing", "unplanned", "change", "status"] as const;

/** One of {@link VERDICTS}. */
export type Verdict = (typeof VERDICTS)[number];

/** A write that would be made. One whose `outcome` is `failed` would be refused, and has an `error`. */
export interface PlannedWrite extends Omit<RecordedWrite, "at" | "duration" | "outcome"> {
  readonly outcome: "written" | "failed";
  /** Set if it replaces or stops running Pods. */
  readonly restarts?: true;
  /** Why the API server could not judge it, if it could not. Its result then lacks the server's defaults. */
  readonly unjudged?: string;
}

/** How the last run of an object would end, unless it ends ready or finalized. */
export interface PlannedEnd {
  /** `waiting`: what follows is unknown. `failing`: the handler threw. `unplanned`: see the message. */
  readonly type: "waiting" | "failing" | "unplanned";
  readonly reason: string;
  readonly message: string;
  readonly error?: ErrorInfo;
  readonly source?: SourceLine;
}

/** What one controller would do for one object. */
export interface PlannedObject {
  readonly controller: string;
  readonly object: ObjectRef;
  readonly handler: "reconcile" | "finalize";
  /** In the order of {@link VERDICTS}, and never empty. `change` and `status` stand only alone. */
  readonly verdicts: readonly Verdict[];
  /** In the order in which they would be sent. Those of the object's status are apart, in `status`. */
  readonly writes: readonly PlannedWrite[];
  readonly status: readonly PlannedWrite[];
  readonly end?: PlannedEnd;
  /** The object whose planned write made this one run, if any did. */
  readonly after?: ObjectRef;
  /** Its group's index in `groups`. */
  readonly group: number;
}

/** Objects of one controller to which the same would happen. */
export interface PlanGroup {
  readonly controller: string;
  /** The kind of its objects, such as `Database`, and the same word for several, such as `Databases`. */
  readonly kind: string;
  readonly kinds: string;
  readonly count: number;
  /** What they share, in a few words, such as `image 16.1 → 16.2`. */
  readonly title: string;
  /** The first of them. Only here does a write have its `result`, from which a diff is made. */
  readonly example: PlannedObject;
}

/** One of the operator's CRDs that is not in the cluster as the code has it. */
export interface PlannedCrd {
  readonly name: string;
  readonly effect: "created" | "updated";
  /** An `error` breaks stored objects or clients, and a `warning` may. Harmless changes are not listed. */
  readonly changes: readonly { readonly severity: "error" | "warning"; readonly message: string }[];
  /** Set if the API server refuses it. Its words are among the changes. */
  readonly refused?: true;
  /** The stored objects that are valid now, and would not be. */
  readonly invalid: readonly { readonly object: ObjectRef; readonly problems: readonly string[] }[];
}

/** How one controller's restarts would be spread out. */
export interface Pacing {
  readonly controller: string;
  /** Absent unless it has a `rollout`. With shards, it is for each of them. */
  readonly atOnce?: number;
  readonly shards?: number;
  /** How many objects would wait their turn, and how many would restart straight away. */
  readonly paced: number;
  readonly immediate: number;
}

/** The answer of `trimtab plan`. */
export interface Plan {
  readonly format: typeof PLAN_FORMAT;
  readonly version: number;
  readonly operator: string;
  readonly server: string;
  readonly context?: string;
  /** When it was begun, in milliseconds since 1970. */
  readonly time: number;
  /** The project's folder, to which the files of source lines are best shown as relative. */
  readonly folder?: string;
  /** What it was narrowed to. `object` is `KIND/NAME`. */
  readonly scope: { readonly namespace?: string; readonly selector?: string; readonly object?: string };
  /** The edits that it was asked to suppose, which come before all else. */
  readonly edits: readonly PlannedWrite[];
  /** How many objects have each verdict. One may have several, so they can add up to more than `total`. */
  readonly summary: Readonly<Record<Verdict | "nothing" | "total", number>>;
  /** By their first verdict, and then the largest first. */
  readonly groups: readonly PlanGroup[];
  /** All to which anything would happen. */
  readonly objects: readonly PlannedObject[];
  readonly crds: readonly PlannedCrd[];
  /** One for each controller that would restart anything. */
  readonly pacing: readonly Pacing[];
  /** Set if some objects were not planned, though they are not paused. Their ends, or `unknowns`, say why. */
  readonly incomplete?: true;
  /** What the plan could not know, beyond what its objects say. Each is a whole sentence or two. */
  readonly unknowns: readonly string[];
}
