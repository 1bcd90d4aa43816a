// What each diagnosis says. All that it quotes has been redacted.
import { basename } from "node:path";
import {
  describeDelay,
  describeObject,
  type Diagnosis,
  type NextRun,
  type RunOutcome,
  type RunRef,
  type SourceLine,
  type SubjectRef,
} from "@trimtab/protocol/record";
import { cut } from "../events/serialize.ts";
import type { Finding } from "./repetition.ts";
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

function about(id: string, run: RunRef, type: Diagnosis["type"], source: SourceLine | undefined) {
  const { controller, object } = run;
  return {
    id,
    type,
    subject: { controller, object },
    run: run.id,
    ...(source && { source }),
  };
}

function lineOf(source: SourceLine | undefined, lead: string): string {
  return source ? `${lead}${basename(source.file)}:${source.line}` : "";
}

/** A hot loop or a fight, as one object has shown it. */
export function repeated(
  id: string,
  run: RunRef,
  { type, target, path, rival, source, count, duration }: Finding,
): Diagnosis & { readonly subject: SubjectRef } {
  const base = {
    ...about(id, run, type, source),
    target,
    ...(path && { path }),
    ...(rival && { manager: rival }),
  };
  const often = `${count} times in ${describeDelay(duration)}${lineOf(source, ", at ")}`;
  const object = describeObject(target);
  if (type === "hot-loop" && !path) {
    return {
      ...base,
      message: `A hot loop: its own runs keep deleting ${object} and making it again (${often}).`,
      fix: "Keep in status that the work is done, and make it only while it is not.",
    };
  }
  if (type === "hot-loop") {
    return {
      ...base,
      message: `A hot loop: each run gives ${path} of ${object} a new value, which causes the next run (${often}).`,
      fix: "Make the value depend only on what the run reads, and not on the time, chance or a count. If it is to be made once, apply with { once: true }, or keep it in status.",
    };
  }
  if (!path) {
    return {
      ...base,
      message: `A fight: something keeps deleting ${object}, which is then made again (${often}).`,
      fix: "Look for a tool that prunes it, or another controller that uses the same name. The audit log says who deletes it.",
    };
  }
  return {
    ...base,
    message: `A fight: ${rival ? `the field manager ${JSON.stringify(rival)}` : "another writer"} keeps changing ${path} of ${object}, which is then put back (${often}).`,
    fix: `Stop one of the two. To leave the field to the other, do not set it, or apply with { leave: [${JSON.stringify(path)}] }.`,
  };
}

/** A run that has passed its timeout. */
export function timedOut(id: string, { run, controller, trace }: EndedRun): Diagnosis {
  return {
    ...about(id, run, "timeout", trace?.last),
    message: `A run has passed its timeout of ${describeDelay(controller.timeout)}${lineOf(trace?.last, ". Its last call of ctx was at ")}. The object cannot run again until the handler settles.`,
    fix: "Pass ctx.signal to whatever it waits for. For slow work, start it and return ctx.wait(…, { retryAfter }).",
  };
}

/** A deletion that waits. It is put into words when it has waited too long. */
export function stuck(
  id: string,
  { run, outcome, reason, message, deleting = "", controller }: EndedRun,
  source: SourceLine | undefined,
): () => Diagnosis {
  const last = `${outcome === "waiting" ? "waits" : "failed"}${lineOf(source, " at ")} (${reason}): ${cut(message, 512).replace(/\.$/, "")}`;
  return () => ({
    ...about(id, run, "stuck-finalizer", source),
    message: `A stuck finalizer: ${controller.finalizer} has held up the deletion for ${describeDelay(Date.now() - Date.parse(deleting))}. The last finalize ${last}.`,
    fix: "Mend what it needs. To give up the cleanup, and leak what it would release, remove that finalizer with kubectl edit.",
  });
}
