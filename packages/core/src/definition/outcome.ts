import type { ErrorInfo, RunOutcome } from "@trimtab/protocol/record";
import { ApiError, isConflict } from "../client/errors.ts";
import { isClusterFault, isOutOfReach } from "../events/faults.ts";
import { describeError } from "../events/serialize.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { checkReason } from "./conditions.ts";

/**
 * Throw this when trying again cannot help. The object is marked Stalled, and runs again only when it, a
 * child or something that it read changes.
 */
export class TerminalError extends Error {
  override readonly name = "TerminalError";
  /** The reason of the conditions: one CamelCase word. */
  readonly reason: string;

  constructor(message: string, options: { reason?: string; cause?: unknown } = {}) {
    super(message, options);
    this.reason = checkReason(options.reason ?? "TerminalError");
  }
}

/** What `ctx.wait` gives. Return it from the handler. */
export class Wait {
  readonly reason: string;
  readonly message: string;
  /** In milliseconds. */
  readonly retryAfter: number | undefined;
  // Keeps an object of the same shape from passing for one.
  // oxlint-disable-next-line no-unused-private-class-members
  declare private readonly brand: never;

  /** @internal Users get theirs from `ctx.wait`. */
  constructor(reason: string, message: string, retryAfter?: number) {
    this.reason = checkReason(reason);
    this.message = message;
    this.retryAfter = retryAfter;
  }
}

/** Ends a run from inside the runtime, with an outcome of its choice. */
export class Interruption extends Error {
  override readonly name: string;
  readonly outcome: "waiting" | "failed" | "cancelled";
  readonly reason: string;

  constructor(outcome: Interruption["outcome"], reason: string, message: string) {
    super(message);
    // What `fetch` and its like expect an aborted signal's reason to be called.
    this.name = reason === "Timeout" ? "TimeoutError" : "AbortError";
    this.outcome = outcome;
    this.reason = reason;
  }
}

/** Ends a run whose replica has lost the Lease. */
export function deposed(): Interruption {
  return new Interruption("cancelled", "NotLeader", "This replica stopped leading during the run");
}

/** Ends a run that found its object to be on the way out. The deletion's own event starts the next. */
export function beingDeleted(): Interruption {
  return new Interruption("cancelled", "Deleting", "The object's deletion began during the run");
}

/** The error for a child that cannot be declared as it is. */
export function invalidChild(message: string): TerminalError {
  return new TerminalError(message, { reason: "InvalidChild" });
}

/** How a run ended, in the words that go into conditions. */
export interface Result {
  readonly outcome: RunOutcome;
  readonly reason: string;
  readonly message: string;
  readonly error?: ErrorInfo;
  /** Set when the cluster, and not the handler, is at fault. */
  readonly fault?: ApiError;
}

/** Whether the server refused because the namespace is being deleted. */
export function isNamespaceTerminating(error: unknown): boolean {
  return error instanceof ApiError && error.causes.some(({ reason }) => reason === "NamespaceTerminating");
}

/** Whether the server refused because the kind's CRD is being deleted. */
export function isKindLeaving(error: ApiError): boolean {
  return error.message.includes("custom resource definition is terminating");
}

/** The result of a run that threw. */
export function resultOfError(thrown: unknown, redactor: Redactor): Result {
  if (thrown instanceof Interruption) {
    return { outcome: thrown.outcome, reason: thrown.reason, message: redactor.redact(thrown.message) };
  }
  if (isConflict(thrown)) {
    return {
      outcome: "conflict",
      reason: "Conflict",
      message: "A write met a newer version, so the run is repeated",
    };
  }
  const error = describeError(thrown, redactor);
  const { message } = error;
  if (thrown instanceof TerminalError) return { outcome: "stalled", reason: thrown.reason, message };
  if (!(thrown instanceof ApiError)) return { outcome: "failed", reason: "Error", message, error };
  if (isClusterFault(thrown)) {
    const reason = isOutOfReach(thrown) ? "ClusterUnreachable" : "ClusterFault";
    return { outcome: "failed", reason, message, error, fault: thrown };
  }
  return { outcome: "failed", reason: thrown.code === 403 ? "Forbidden" : "Rejected", message, error };
}
