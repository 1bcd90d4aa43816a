// Which call of the user's code an error came from, when nobody catches it. Following that through promises has a
// cost, so it is done only in a process that is the operator's own.
import { AsyncLocalStorage } from "node:async_hooks";
import type { RunRef, SourceLine } from "@trimtab/protocol/record";
import type { Redactor } from "../redaction/redactor.ts";
import type { Log, LogOptions } from "./log.ts";
import { describeError } from "./serialize.ts";

/** One call of a handler, with all the work that it starts. */
export interface Suspect {
  /** In words, such as "reconcile of Website shop/home". */
  readonly name: string;
  readonly run?: RunRef;
  /** It is asked for only once something has gone wrong. */
  readonly redactor: () => Redactor;
  /** The line of the `ctx` call that an error came from, whose own stack is the runtime's. */
  sourceOf?(error: unknown): SourceLine | undefined;
  /** A promise of its work was rejected, and nobody awaits it. */
  rejected(error: unknown): void;
}

let suspects: AsyncLocalStorage<Suspect> | undefined;

/** Has every later call of a handler followed. */
export function followSuspects(): void {
  suspects ??= new AsyncLocalStorage();
}

/** Whether calls are followed. */
export function areSuspectsFollowed(): boolean {
  return suspects !== undefined;
}

/** Calls the user's code. */
export function callAs<T>(suspect: () => Suspect, call: () => T): T {
  return suspects ? suspects.run(suspect(), call) : call();
}

/** Whose work is running now, if that is known. */
export function currentSuspect(): Suspect | undefined {
  return suspects?.getStore();
}

/** A suspect that has no run to fail, so its floating promises' rejections are only logged. */
export function loggedSuspect(
  name: string,
  events: { log(options: LogOptions): Log },
  redactorOf: () => Redactor,
): Suspect {
  return {
    name,
    redactor: redactorOf,
    rejected(error) {
      const redactor = redactorOf();
      const { message } = describeError(error, redactor);
      events
        .log({ redactor })
        .error(`Nobody awaited a promise of ${name}, and it failed: ${message}`, { error });
    },
  };
}
