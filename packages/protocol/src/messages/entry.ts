// History: what happened, numbered in order.
import type {
  AdmissionRecord,
  Diagnosis,
  ErrorInfo,
  EventBody,
  LogLevel,
  RecordedWrite,
  RunOutcome,
  RunRecord,
  RunRef,
} from "../record/index.ts";

/** What the events of some types say. */
export type EventOf<Type extends EventBody["type"]> = Extract<EventBody, { type: Type }>;

/** A write that was sent, without its values. */
export interface WriteSummary extends Pick<
  RecordedWrite,
  "call" | "verb" | "target" | "outcome" | "effect" | "source"
> {
  /** The first fields that an update changed. */
  readonly paths?: readonly string[];
  readonly omittedPaths?: number;
}

/** Enough of a run for one row. The whole record is fetched by `run.id`. */
export interface RunSummary
  extends
    Omit<EventOf<"run-started">, "type">,
    Pick<RunRecord, "started" | "duration" | "outcome" | "reason" | "message" | "source" | "next"> {
  /** The first writes that were sent. Skipped ones are only counted. */
  readonly writes: readonly WriteSummary[];
  readonly omittedWrites?: number;
  readonly skipped: number;
}

/** What an entry says, by type. */
export type EntryBody =
  | EventOf<"replica" | "run-started" | "object" | "admission" | "watch" | "fault-ended">
  | Pick<EventOf<"operator">, "type" | "state" | "name" | "instance" | "crash">
  | ({ readonly type: "run-ended" } & RunSummary)
  | {
      readonly type: "log";
      readonly run?: RunRef;
      readonly message: string;
      readonly fields?: Readonly<Record<string, unknown>>;
      /** On the mark that stands for a flood: how many lines were left out. */
      readonly omitted?: number;
    }
  | { readonly type: "conversion-failed"; readonly webhook: string; readonly error: ErrorInfo }
  | { readonly type: "diagnosis-began" | "diagnosis-ended"; readonly diagnosis: Diagnosis }
  | Omit<EventOf<"fault-began">, "level">;

/** One thing that happened. `seq` counts from 1, or goes on from the history that the gateway found on disk. */
export type Entry = EntryBody & {
  readonly seq: number;
  readonly time: number;
  readonly level: LogLevel;
  /** The Pod whose history has it. A client adds this, if it watches through a relay. */
  readonly pod?: string | undefined;
};

/** The entry of a run that has ended. */
export type RunEntry = Extract<Entry, { type: "run-ended" }>;

/** The entry of one call of an admission webhook. */
export type AdmissionEntry = Extract<Entry, { type: "admission" }>;

/** Chooses objects. Every field that is given must match exactly. */
export interface SubjectFilter {
  readonly controller?: string | undefined;
  readonly kind?: string | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly uid?: string | undefined;
}

/**
 * Chooses entries. Of those that concern no object, only `operator` and `replica` entries pass a choice of objects.
 * An admission has no controller and no uid, so it passes a choice of those only together with a `kind`.
 */
export interface EntryFilter extends SubjectFilter {
  readonly types?: readonly Entry["type"][] | undefined;
  /** Only `run-ended` entries have an outcome. */
  readonly outcomes?: readonly RunOutcome[] | undefined;
  /** Only `admission` entries have a verdict. */
  readonly verdicts?: readonly AdmissionRecord["verdict"][] | undefined;
  /** The id of an admission. */
  readonly admission?: string | undefined;
  /** The lowest level to pass. What failed is an `error`, a stalled run or a denial a `warn`, and the rest `info`. */
  readonly level?: LogLevel | undefined;
  /** The id of a run. */
  readonly run?: string | undefined;
  /** Words that must all appear in the entry, in any case. */
  readonly text?: string | undefined;
}
