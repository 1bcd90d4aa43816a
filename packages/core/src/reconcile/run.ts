// One run, from the object that the queue named to the outcome that the queue is told.
import { type Cause, describeDelay, type RunRecord } from "@trimtab/protocol/record";
import { kindId } from "../cache/key.ts";
import { type ReadListener, Reads } from "../cache/reads.ts";
import type { View } from "../cache/view.ts";
import { ApiError } from "../client/errors.ts";
import { safeText } from "../events/serialize.ts";
import { clone } from "../json/value.ts";
import type { Ending, Job } from "../queue/queue.ts";
import { type Account, recordOf } from "../record/record.ts";
import type { Trace } from "../record/trace.ts";
import type { KubeObject } from "../resource/object.ts";
import { isResource } from "../resource/resource.ts";
import { beingDeleted } from "./apply.ts";
import { Children } from "./children.ts";
import { conclude } from "./conclude.ts";
import { LONGEST_MESSAGE_BYTES } from "./conditions.ts";
import type { Environment, Memory } from "./environment.ts";
import { addFinalizerEdits, holds } from "../resource/finalizer.ts";
import { Holding } from "./holding.ts";
import type { Holds } from "./holds.ts";
import { Lookup } from "./lookup.ts";
import {
  Interruption,
  isKindLeaving,
  isNamespaceTerminating,
  resultOfError,
  TerminalError,
  Wait,
  type Result,
} from "./outcome.ts";
import { createContext, type RunParts } from "./run-context.ts";
import { Scope } from "./scope.ts";
import { StatusDraft } from "./status.ts";
import { Subject } from "./subject.ts";
import { completeCause, refOf } from "./triggers.ts";

/** What is to be run. */
export interface Assignment {
  readonly job: Job;
  readonly object: KubeObject;
  readonly handler: "reconcile" | "finalize";
  readonly memory: Memory;
  /** The controller's own objects. */
  readonly view: View;
  /** Hears of changes to what this run reads. */
  readonly onRead: ReadListener;
  readonly holds: Holds | undefined;
}

// When the cluster is at fault, an object should not sit out a long backoff after it has recovered.
const LONGEST_FAULT_BACKOFF = 10_000;
const MOST_PROBLEMS_SHOWN = 10;

/** A run in progress. */
export class Run {
  /** Resolves when the run has been reported and its slot is free. A hung handler may outlast it. */
  readonly ended: Promise<void>;
  readonly #assignment: Assignment;
  readonly #parts: RunParts;
  readonly #reads: Reads;
  readonly #replaced: Memory["replaced"];
  #given: KubeObject | undefined;

  constructor(env: Environment, assignment: Assignment) {
    const { object, memory, view, handler } = assignment;
    const ref = {
      id: env.nextRunId(),
      controller: env.definition.name,
      object: { ...refOf(object), uid: memory.uid },
    };
    const scope = new Scope(env, memory, ref, assignment.job.causes);
    const subject = new Subject(scope, view, object);
    this.#assignment = assignment;
    this.#reads = new Reads(env.cache, assignment.onRead);
    const lookup = new Lookup(scope, this.#reads);
    const isFirst = memory.runs++ === 0 && !wasReconciled(object);
    const stage = handler === "finalize" ? "finalizing" : isFirst ? "first" : "later";
    const host = { scope, subject, lookup, stage } as const;
    this.#replaced = memory.replaced;
    memory.topics = memory.replaced = undefined;
    this.#parts = {
      scope,
      subject,
      lookup,
      children: new Children(host),
      holding: new Holding(host, assignment.holds),
      status: new StatusDraft(env.definition, env.events.redactor),
      wishes: { notices: [] },
    };
    this.ended = this.#execute();
  }

  interrupt(reason: Interruption): void {
    this.#parts.scope.interrupt(reason);
  }

  async #execute(): Promise<void> {
    const { job, handler, memory } = this.#assignment;
    const { scope, subject } = this.#parts;
    const { events, clock, definition, faults } = scope.env;
    const { causes, queuedFor, attempt } = job;
    const started = clock.now();
    const isRecorded = events.detailed;
    events.emit({ type: "run-started", run: scope.ref, handler, causes, queuedFor, attempt });

    const cancelTimeout = clock.after(definition.timeout, () => {
      const advice = "Pass ctx.signal to whatever it waits for, or raise the controller's timeout";
      scope.interrupt(
        new Interruption(
          "failed",
          "Timeout",
          `${handler} took longer than ${describeDelay(definition.timeout)}. ${advice}`,
        ),
      );
    });
    const work = this.#handle();
    const handled = await Promise.race([work, scope.interrupted.then((reason) => this.#resultOf(reason))]);
    cancelTimeout();
    scope.end();
    // The old subscriptions have lasted until now, so that the bodies which both runs read stay cached.
    memory.reads?.release();
    memory.reads = this.#reads;
    if (memory.forgotten) this.#reads.release();

    const routine = causes.every(({ type }) => type === "startup" || type === "resync" || type === "timer");
    const result = await conclude(this.#parts, handled, routine);
    if (result.fault && !memory.forgotten) faults.report(memory, result.fault);
    else faults.clear(memory);

    const next = job.finish(this.#endingOf(result));
    const { outcome, reason, error, fault } = result;
    const message = safeText(result.message, events.redactor, LONGEST_MESSAGE_BYTES);
    const ending = {
      outcome,
      reason,
      message,
      ...(error && { error }),
      duration: clock.now() - started,
      ...(next && { next }),
    };
    const record = isRecorded ? this.#record(ending) : undefined;
    const { ref: run, writes, written, trace } = scope;
    events.emit({
      type: "run-ended",
      run,
      ...ending,
      clusterFault: fault !== undefined,
      writes,
      ...(record && { record }),
    });
    if (!memory.forgotten) {
      const deleting = handler === "finalize" ? subject.latest.metadata.deletionTimestamp : undefined;
      const controller = { ...scope.env.identity, timeout: definition.timeout };
      scope.env.examiner.examine(memory, {
        run,
        causes,
        outcome,
        reason,
        message,
        next,
        written,
        trace,
        deleting,
        controller,
      });
    }
    void work.then(() => job.unlock());
  }

  #record(ending: Account["ending"]): RunRecord | undefined {
    const { job, handler, object: given } = this.#assignment;
    const { scope, subject, children, wishes } = this.#parts;
    const { trace, ref: run } = scope;
    const { name: operator, definition, events } = scope.env;
    if (!trace) return undefined;
    try {
      const account = {
        run,
        operator,
        handler,
        causes: this.#causes(trace),
        attempt: job.attempt,
        queuedFor: job.queuedFor,
        events: wishes.notices,
        ending,
        kind: definition.kind,
        given: this.#given ?? given,
        latest: subject.latest,
        children: definition.owns.flatMap((kind) => children.list(kind)),
      };
      return recordOf(trace, account, events.redactor);
    } catch (error) {
      // Being watched must never cost an object its runs.
      events.log(scope.ref).warn("This run could not be recorded", { error });
      return undefined;
    }
  }

  #causes({ reads }: Trace): readonly Cause[] {
    const { causes } = this.#assignment.job;
    const replaced = this.#replaced;
    if (!replaced) return causes;
    const read = reads.flatMap(({ objects }) => objects) as KubeObject[];
    return causes.map((cause) => completeCause(cause, replaced, read, this.#parts.scope.env.events.redactor));
  }

  async #handle(): Promise<Result> {
    const { pending } = this.#parts.scope;
    try {
      const result = await this.#invoke();
      const unawaited = await pending.settled();
      return unawaited ? this.#resultOf(unawaited.error) : result;
    } catch (error) {
      await pending.settled();
      return this.#resultOf(error);
    }
  }

  async #invoke(): Promise<Result> {
    const { scope, subject, status, wishes } = this.#parts;
    const { definition, identity } = scope.env;
    const { handler } = this.#assignment;
    let stored = this.#assignment.object;
    scope.learn(definition.kind, stored);
    status.generation = stored.metadata.generation;
    if (handler === "reconcile" && definition.handlers.finalize && !holds(stored, identity.finalizer)) {
      await subject.edit("running", (object) => addFinalizerEdits(object, identity.finalizer));
      stored = subject.latest;
      status.generation = stored.metadata.generation;
      if (stored.metadata.deletionTimestamp) throw beingDeleted();
    }

    this.#given = stored;
    const object = this.#parse(clone(stored));
    const returned: unknown = await definition.handlers[handler]?.(object, createContext(this.#parts));
    if (returned instanceof Wait) {
      wishes.timer =
        returned.retryAfter === undefined
          ? wishes.timer
          : Math.min(returned.retryAfter, wishes.timer ?? Infinity);
      return { outcome: "waiting", reason: returned.reason, message: returned.message };
    }
    if (wishes.wait) {
      throw new Error(
        `ctx.wait("${wishes.wait.reason}", …) was called, but not returned. Write: return ctx.wait(…).`,
      );
    }
    return handler === "reconcile"
      ? { outcome: "ready", reason: "Reconciled", message: "" }
      : { outcome: "finalized", reason: "Finalized", message: "" };
  }

  #parse(object: KubeObject): KubeObject {
    const { kind } = this.#parts.scope.env.definition;
    if (!isResource(kind)) return object;
    const parsed = kind.parse(object);
    if (parsed.valid) return parsed.object;
    if (this.#assignment.handler === "finalize") return object;
    const shown = parsed.problems
      .slice(0, MOST_PROBLEMS_SHOWN)
      .map(({ path, message }) => `${path}: ${message}`);
    const more = parsed.problems.length - shown.length;
    throw new TerminalError(
      `The ${kind.kind} does not fit its schema (${shown.join("; ")}${more > 0 ? `; and ${more} more` : ""}). ` +
        `Correct it. If the server should have refused it, install the current CRD.`,
      { reason: "InvalidSpec" },
    );
  }

  #resultOf(error: unknown): Result {
    const { scope } = this.#parts;
    // The runtime's own interruptions come from no line of the handler's.
    if (!(error instanceof Interruption) || error.outcome === "waiting") scope.trace?.noteThrown(error);
    // The object is about to go with its namespace. A finalize must go on trying, though.
    const here = error instanceof ApiError && error.request.namespace === scope.ref.object.namespace;
    const doomed = here && isNamespaceTerminating(error);
    if (doomed && this.#assignment.handler === "reconcile") {
      return {
        outcome: "cancelled",
        reason: "NamespaceTerminating",
        message: "The namespace is being deleted",
      };
    }
    if (
      error instanceof ApiError &&
      isKindLeaving(error) &&
      scope.env.definition.optional.has(kindId(error.request))
    ) {
      scope.env.cache.noteRefusal(error.request);
      return {
        outcome: "conflict",
        reason: "KindNotServed",
        message: `${error.request.kind} is no longer served, so the run is repeated`,
      };
    }
    return resultOfError(error, scope.env.events.redactor);
  }

  #endingOf({ outcome, fault }: Result): Ending {
    if (outcome === "conflict") return { type: "conflict" };
    if (outcome === "finalized" || outcome === "stalled") return { type: "over" };
    if (outcome === "failed")
      return { type: "failed", atLeast: fault?.retryAfter, atMost: fault && LONGEST_FAULT_BACKOFF };
    const { scope, wishes } = this.#parts;
    if (outcome === "cancelled") return { type: "done" };
    return { type: "done", timer: scope.outdated ? 0 : wishes.timer };
  }
}

function wasReconciled(object: KubeObject & { status?: { observedGeneration?: number } }): boolean {
  return (object.status?.observedGeneration ?? 0) > 0;
}
