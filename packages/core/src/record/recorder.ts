// Tells one run to whoever listens: its start, its requests, its end and its record.
import type { EventBody, RunRecord } from "@trimtab/protocol/record";
import type { ApiRequest, ApiResponse, Channel } from "../client/request.ts";
import { describeError } from "../events/serialize.ts";
import type { EventStream } from "../events/stream.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Clock } from "../time/clock.ts";
import { type Account, recordOf } from "./record.ts";
import { noteExchange, writeVerbOf } from "./requests.ts";
import { Trace } from "./trace.ts";

/** How a run begins. */
export type RunStart = Extract<EventBody, { type: "run-started" }>;

/** Where a run is told. */
export interface RecorderOptions {
  readonly events: EventStream;
  readonly clock: Clock;
  readonly operator: string;
  readonly kind: Kind;
  readonly redactor: Redactor;
  /** Takes notes even if no plugin wants the record. */
  readonly isTraced?: boolean;
}

/** How a run ended. Its message is redacted. */
export interface RunEnd extends Omit<Account["ending"], "duration"> {
  readonly clusterFault?: boolean;
}

/** What a record shows beside the notes. */
export type RunObjects = Pick<Account, "given" | "latest"> &
  Partial<Pick<Account, "causes" | "events" | "children">>;

/** The recorder of one run. */
export class RunRecorder {
  readonly start: RunStart;
  /** Absent unless someone wants it. */
  readonly trace: Trace | undefined;
  /** How many writes were not needed. */
  skipped = 0;
  readonly #options: RecorderOptions;
  readonly #isRecorded: boolean;
  #writes = 0;
  #started = 0;

  constructor(options: RecorderOptions, start: RunStart) {
    this.start = start;
    this.#options = options;
    this.#isRecorded = options.events.detailed;
    this.trace = this.#isRecorded || options.isTraced ? new Trace(options.clock) : undefined;
  }

  begin(): void {
    this.#started = this.#options.clock.now();
    this.#options.events.emit(this.start);
  }

  /** Sends a request, and notes how it went. `cached` gives the object that a write names, before it and after. */
  async send(request: ApiRequest, next: Channel, cached: () => KubeObject | undefined): Promise<ApiResponse> {
    const { trace } = this;
    const exchange = trace && { request, before: cached(), started: this.#options.clock.now() };
    try {
      const response = await next.send(request);
      if (writeVerbOf(request)) this.#writes++;
      if (exchange) noteExchange(trace, exchange, { response, after: cached() });
      return response;
    } catch (error) {
      if (exchange) noteExchange(trace, exchange, { error });
      throw error;
    }
  }

  /** The end of a run whose handler threw, for one that has no outcomes of its own. */
  failure(thrown: unknown): RunEnd {
    this.trace?.noteThrown(thrown);
    const error = describeError(thrown, this.#options.redactor);
    return { outcome: "failed", reason: "Error", message: error.message, error };
  }

  /** `objects` is called only if a record is wanted. */
  end(
    { outcome, reason, message, error, next, clusterFault = false }: RunEnd,
    objects: () => RunObjects,
  ): void {
    const { events, clock } = this.#options;
    const duration = clock.now() - this.#started;
    const ending = { outcome, reason, message, ...(error && { error }), duration, ...(next && { next }) };
    const record = this.#record(ending, objects);
    events.emit({
      type: "run-ended",
      run: this.start.run,
      ...ending,
      clusterFault,
      writes: this.#writes,
      skipped: this.skipped,
      ...(record && { record }),
    });
  }

  #record(ending: Account["ending"], objects: () => RunObjects): RunRecord | undefined {
    if (!this.#isRecorded || !this.trace) return undefined;
    const { operator, kind, redactor } = this.#options;
    try {
      const account = { operator, kind, ending, events: [], children: [], ...this.start, ...objects() };
      return recordOf(this.trace, account, redactor);
    } catch (error) {
      // Being watched must never cost an object its runs.
      this.#options.events
        .log({ run: this.start.run, redactor })
        .warn("This run could not be recorded", { error });
      return undefined;
    }
  }
}
