// What is remembered of an object between runs. None of it is stored, so a restart must be able to do without.
import type { SourceLine } from "@trimtab/protocol/record";
import type { Reads } from "../cache/reads.ts";
import type { ChildrenState } from "../children/owner-run.ts";
import type { DetectorState } from "../diagnosis/detector.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { KubeObject } from "../resource/kind.ts";

/** It is tied to the uid, so a namesake inherits none of it. */
export interface ReconcileState extends DetectorState, ChildrenState {
  runs: number;
  /** It knows the secrets that the object's runs have met. */
  redactor?: Redactor;
  rejections?: RejectionHistory;
  /** How many runs in a row have lost a race. */
  conflicts?: number;
  /** The subscriptions of the last run. */
  reads?: Pick<Reads, "release"> | undefined;
  /** What else the last run depended on: whether kinds are served, by their id, and namespaces, or `EVERYWHERE`. */
  topics?: Set<string> | undefined;
  /** The earlier versions of read objects that have changed, by `idOf`, for the next run's record to compare. */
  replaced?: Map<string, KubeObject> | undefined;
  /** How the last `finalize` ended, if it did not get through. The message is redacted. */
  finalizing?: { readonly outcome: "waiting" | "failed" | "stalled"; readonly message: string };
  events?: EventHistory;
  /** The object is gone or no longer ours, though a run of it may not have ended yet. */
  forgotten?: boolean;
}

/** The Kubernetes Events of one object: how often each was seen, and how many more writes they may cost. */
export interface EventHistory {
  readonly counts: Map<string, { seen: number; stored: boolean }>;
  allowance: number;
  refilled: number;
}

/** The rejection of a promise that nobody awaited. */
export interface Rejection {
  readonly error: unknown;
  readonly source: SourceLine | undefined;
}

/** What an object remembers of such rejections. */
export interface RejectionHistory {
  /** How many runs in a row had one after the run's end. */
  late: number;
  /** The last of those, until a run has reported it. */
  unreported?: Rejection | undefined;
  /** Which of the object's runs it came from. */
  run: number;
}
