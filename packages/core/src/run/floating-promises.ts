// A floating promise is one that a handler started and nobody awaits, as after `list.forEach(async …)`. When one is
// rejected, its run has failed, though the handler returned.
import { basename } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Cause, describeObject, type SourceLine } from "@trimtab/protocol/record";
import type { Result } from "../definition/outcome.ts";
import { areSuspectsFollowed, callAs, type Suspect } from "../events/suspects.ts";
import { throwerOf } from "../record/source.ts";
import type { RunParts } from "./parts.ts";
import type { Rejection } from "./state.ts";

const TOO_LATE: Cause = { type: "external", reason: "A promise that the last run did not await has failed" };

/** The floating promises of one run. */
export class FloatingPromises {
  /** The first that was rejected in time, or the last run's, which this run is only there to report. */
  first: Rejection | undefined;
  /** How many late ones in a row this run reports. The retry must wait longer for each, though runs succeed between. */
  readonly late: number = 0;
  readonly #run: RunParts;
  readonly #again: (cause: Cause) => void;
  readonly #number: number;
  #isOpen = true;

  constructor(run: RunParts, causes: readonly Cause[], again: (cause: Cause) => void) {
    const { rejections, runs } = run.state;
    this.#run = run;
    this.#again = again;
    this.#number = runs;
    if (!rejections) return;
    if (causes.every(({ reason }) => reason === TOO_LATE.reason))
      [this.first, this.late] = [rejections.unreported, rejections.late];
    rejections.unreported = undefined;
  }

  /** Calls the handler, so that its floating promises are known to be this run's. */
  call<T>(handler: string, call: () => T): T {
    const run = this.#run.ref;
    const { redactor, sources } = this.#run.observer;
    const suspect = (): Suspect => ({
      name: `${handler} of ${describeObject(run.object)}`,
      run,
      redactor: () => redactor,
      sourceOf: (error) => sources?.blamed(error),
      rejected: (error) => this.#rejected(error),
    });
    return callAs(suspect, call);
  }

  /** Like `Pending.settled`. Node tells of a rejection only in its next turn, by when there may be further calls. */
  async settled(): Promise<{ error: unknown } | undefined> {
    const { pending } = this.#run.lifetime;
    while (areSuspectsFollowed()) {
      await pending.settled();
      await nextTurn();
      if (pending.isEmpty) break;
    }
    this.#isOpen = false;
    return pending.settled();
  }

  /** The run has failed by itself, so its floating promises are only logged. */
  failed(error: unknown): void {
    const { first } = this;
    this.first = { error, source: undefined };
    if (first) this.#rejected(first.error);
  }

  /** A rejection's result, which says what it was and where. */
  explain(result: Result, { source }: Rejection): Result {
    const { sources } = this.#run.observer;
    if (sources && source) sources.last = source;
    // A run that only reports has read nothing, so only a retry is sure to follow it.
    const outcome = this.late > 0 ? "failed" : result.outcome;
    const isFailure = outcome === "failed" || outcome === "stalled";
    return isFailure ? { ...result, outcome, message: `${preamble(source)}: ${result.message}` } : result;
  }

  #rejected(error: unknown): void {
    const { state, signal, observer } = this.#run;
    const rejection = { error, source: observer.sources?.blamed(error) ?? throwerOf(error) };
    // With a history the object's runs are traced, which gives the line of a call of `ctx` too.
    const history = (state.rejections ??= { late: 0, run: -Infinity });
    if (this.#isOpen && !signal.aborted && !this.first) return void (this.first = rejection);

    const { message, error: described } = observer.resultOf(error);
    // What was cut short is expected to fail, and has been reported.
    const level = signal.aborted ? "debug" : "error";
    observer.log[level](`${preamble(rejection.source)}: ${message}`, described && { error: described });
    const isLatest = state.runs === this.#number && !state.forgotten;
    if (signal.aborted || this.first || !isLatest) return;
    this.first = history.unreported = rejection;
    // Between two such runs comes the one that reports.
    history.late = history.run >= this.#number - 2 ? history.late + 1 : 1;
    history.run = this.#number;
    this.#again(TOO_LATE);
  }
}

function preamble(source: SourceLine | undefined): string {
  return `A promise that nobody awaited has failed${source ? ` at ${basename(source.file)}:${source.line}` : ""}`;
}
