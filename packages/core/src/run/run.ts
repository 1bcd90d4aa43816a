// One run, from the object that the queue named to the outcome that the queue is told.
import { type Cause, describeDelay } from "@trimtab/protocol/record";
import { refOf } from "../cache/key.ts";
import { Interruption, type Result } from "../definition/outcome.ts";
import type { Ending } from "../queue/queue.ts";
import { backoffDelay } from "../time/backoff.ts";
import { abortable } from "../time/clock.ts";
import { conclude } from "./conclude.ts";
import { FloatingPromises } from "./floating-promises.ts";
import type { ControllerHost } from "./host.ts";
import { Invocation } from "./invocation.ts";
import { recordEvents } from "./kube-events.ts";
import { type Assignment, RunParts } from "./parts.ts";
import type { ReconcileState } from "./state.ts";

// When the cluster is at fault, an object should not sit out a long backoff after it has recovered.
const LONGEST_FAULT_BACKOFF = 10_000;

const ROUTINE_CAUSES = new Set<Cause["type"]>(["startup", "takeover", "resync", "timer"]);

/** A run in progress. */
export class Run {
  /** Resolves when the run has been reported and its slot is free. A hung handler may outlast it. */
  readonly ended: Promise<void>;
  readonly #host: ControllerHost;
  readonly #assignment: Assignment;
  readonly #parts: RunParts;
  readonly #floating: FloatingPromises;
  readonly #invocation: Invocation;

  constructor(host: ControllerHost, assignment: Assignment) {
    const { object, handler, state } = assignment;
    const { causes, queuedFor, attempt } = assignment.job;
    const ref = Object.assign(refOf(object), { uid: state.uid });
    const run = { id: host.nextRunId(), controller: host.definition.name, object: ref };
    const start = { type: "run-started", run, handler, causes, queuedFor, attempt } as const;
    this.#host = host;
    this.#assignment = assignment;
    this.#parts = new RunParts(host, assignment, start);
    this.#floating = new FloatingPromises(this.#parts, causes, assignment.again);
    this.#invocation = new Invocation(this.#parts, assignment, this.#floating);
    const { instrument } = host.events;
    this.ended = instrument?.run ? instrument.run(start, () => this.#execute()) : this.#execute();
  }

  get key(): string {
    return this.#assignment.job.key;
  }

  get state(): ReconcileState {
    return this.#assignment.state;
  }

  interrupt(reason: Interruption): void {
    this.#parts.lifetime.interrupt(reason);
  }

  async #execute(): Promise<void> {
    const { job, object, handler, state } = this.#assignment;
    const { lifetime, observer, lookup, subject, effects, hooks } = this.#parts;
    const { clock, definition, faults } = this.#host;
    observer.begin();

    const cancelTimeout = clock.after(definition.timeout, () => {
      const problem = `${handler} took longer than ${describeDelay(definition.timeout)}`;
      const advice = "Pass ctx.signal to whatever it waits for, or raise the controller's timeout";
      lifetime.interrupt(new Interruption("failed", "Timeout", `${problem}. ${advice}`));
    });
    const work = this.#invocation.handle();
    // The handler's own errors are in its result, so only an interruption is caught here.
    const handled = await abortable(work, lifetime.signal).catch((reason: unknown) =>
      this.#invocation.resultOf(reason),
    );
    cancelTimeout();
    lifetime.end();
    // The old subscriptions have lasted until now, so that the bodies which both runs read stay cached.
    state.reads?.release();
    state.reads = lookup.subscriptions;
    if (state.forgotten) lookup.subscriptions.release();

    const routine = job.causes.every(({ type }) => ROUTINE_CAUSES.has(type));
    const result = await conclude(this.#parts, handled, (notices) =>
      recordEvents(this.#host, this.#parts, notices, routine),
    );
    if (result.fault && !state.forgotten) faults.report(state, result.fault, observer.redactor);
    else faults.clear(state);

    const next = job.finish(this.#endingOf(result));
    const deleting = handler === "finalize" ? subject.latest.metadata.deletionTimestamp : undefined;
    observer.end(result, next, { isBusy: job.isBusy, deleting }, () => ({
      given: this.#invocation.given,
      latest: subject.latest,
      events: effects.notices,
      children: this.#parts.everywhere.flatMap(({ children }) => children.atHand()),
    }));
    void work.then(() => job.unlock());
    for (const feature of hooks) feature.ended?.(object, state.forgotten === true);
  }

  #endingOf({ outcome, fault }: Result): Ending {
    if (outcome === "conflict") return { type: "conflict" };
    if (outcome === "finalized" || outcome === "stalled") return { type: "over" };
    const { definition, dependencies, effects } = this.#parts;
    if (outcome === "failed" && this.#floating.late > 0)
      return { type: "failed", atLeast: backoffDelay(definition.backoff, this.#floating.late) };
    if (outcome === "failed")
      return { type: "failed", atLeast: fault?.retryAfter, atMost: fault && LONGEST_FAULT_BACKOFF };
    if (outcome === "cancelled") return { type: "done" };
    return { type: "done", timer: dependencies.outdated ? 0 : effects.timer };
  }
}
