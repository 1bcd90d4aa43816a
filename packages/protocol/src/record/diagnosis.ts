import type { SourceLine, SubjectRef, ObjectRef } from "./run.ts";

/** Something that is wrong beyond one run, with the evidence and the likely fix. */
export interface Diagnosis {
  /** The same from its beginning to its end, and for all the objects that share it. */
  readonly id: string;
  readonly type:
    | "hot-loop"
    | "fight"
    | "stuck-finalizer"
    | "timeout"
    | "rollout-stopped"
    | "watch-down"
    | "watch-forbidden";
  /** The evidence, in a sentence or two. */
  readonly message: string;
  readonly fix: string;
  /** Absent for a watch. */
  readonly subject?: SubjectRef;
  /** The run that showed it. */
  readonly run?: string;
  /** The object that keeps being written, the field, the other writer and our line. */
  readonly target?: ObjectRef;
  readonly path?: string;
  readonly manager?: string;
  readonly source?: SourceLine;
}
