// What `trimtab crd generate --json` prints, and an editor reads.
import type { Position } from "../finding/index.ts";
import type { Crd } from "../input/index.ts";

/** A place in a file, whose path is absolute. */
export interface Place extends Position {
  readonly file: string;
}

/** Why a module could not be evaluated. */
export interface EvaluationError {
  readonly message: string;
  /** Where it was thrown, innermost first, or where the syntax is wrong. */
  readonly places: readonly Place[];
  /** What a CRD cannot express, each with a path such as `spec.ports[*].name`. */
  readonly fields: readonly { readonly path: string; readonly message: string }[];
}

/** The outcome of running one module. */
export interface Evaluation {
  readonly crds: readonly Crd[];
  /** The absolute paths of the modules that were loaded, outside `node_modules`. */
  readonly imports: readonly string[];
  readonly error?: EvaluationError;
}
