// What a webhook was asked, and what it answered.
import type { ErrorInfo, ObjectRef, SourceLine } from "./run.ts";

/** What the API server was asked to do. */
export type AdmissionOperation = "CREATE" | "UPDATE" | "DELETE";

/** One step of a mutation, as RFC 6902 spells it. */
export interface PatchOperation {
  readonly op: "add" | "replace" | "remove";
  readonly path: string;
  readonly value?: unknown;
}

/** One call of a webhook's handler. It holds no secret value. */
export interface AdmissionRecord {
  /** The API server's id of the call. */
  readonly id: string;
  readonly webhook: string;
  readonly handler: "mutate" | "validate";
  readonly operation: AdmissionOperation;
  /** An object that has no name yet goes by its `generateName`. */
  readonly object: ObjectRef;
  readonly user: string;
  readonly dryRun: boolean;
  /** `failed`: the handler threw or timed out, and the failure policy decided. */
  readonly verdict: "allowed" | "mutated" | "denied" | "failed";
  /** Whether the request went on. */
  readonly allowed: boolean;
  /** Why it was denied. An empty path stands for the whole object. */
  readonly problems: readonly { readonly path: string; readonly message: string }[];
  readonly warnings: readonly string[];
  /** The first 100 steps. Worked out only while a plugin listens. */
  readonly patch: readonly PatchOperation[];
  readonly omittedSteps?: number;
  readonly error?: ErrorInfo;
  /** The line that threw, or that denied first. */
  readonly source?: SourceLine;
  /** In milliseconds. */
  readonly duration: number;
}
