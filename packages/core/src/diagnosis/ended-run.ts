import type { NextRun, RunOutcome, RunRef } from "@trimtab/protocol/record";
import type { Trace } from "../record/trace.ts";
import type { Redactor } from "../redaction/redactor.ts";

/** A run that has ended. Its message is redacted. */
export interface EndedRun {
  readonly run: RunRef;
  /** Whether its object waits for a run, or has one, at the time of asking. */
  readonly isBusy: () => boolean;
  readonly outcome: RunOutcome;
  readonly reason: string;
  readonly message: string;
  readonly next: NextRun | undefined;
  /** By `idOf`, leaving out the object's own status and finalizer. Absent if nothing at all was written. */
  readonly written: readonly string[] | undefined;
  readonly trace: Trace | undefined;
  /** Knows the secrets of this run's object. */
  readonly redactor: Redactor;
  /** When its object's deletion began, if it has. */
  readonly deleting: string | undefined;
  readonly controller: {
    readonly timeout: number;
    readonly fieldManager: string;
    readonly finalizer: string;
  };
}
