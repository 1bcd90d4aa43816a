// Tells one run to whoever listens: its start, its requests, its end and its record.
import type { EventBody, RunRecord } from "@trimtab/protocol/record";
import type { ApiRequest, ApiResponse, Channel, Origin } from "../client/request.ts";
import { describeError } from "../events/serialize.ts";
import type { EventStream } from "../events/stream.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Clock } from "../time/clock.ts";
import { logFieldsOf, MOST_LOGGED_WRITES } from "./log-fields.ts";
import { type Account, recordOf } from "./record.ts";
import { MOST_LISTED, retain, Trace, type TracedWrite } from "./trace.ts";
import { answerOf } from "../cache/write.ts";
import { isAbsence, isConflict, isFailedTest } from "../client/errors.ts";
import { isJsonObject, toWire } from "../json/value.ts";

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
  /** The writes for the line in the log. They are compared only if that is written. */
  #logged: TracedWrite[] | undefined;
  #unlogged = 0;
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
    const verb = writeVerbOf(request);
    const isLogged = verb !== undefined && request.origin !== undefined && request.origin.call !== "event";
    const exchange = (trace ?? isLogged) && { request, before: cached(), started: this.#options.clock.now() };
    try {
      const response = await next.send(request);
      if (verb) this.#writes++;
      if (exchange && verb) this.#noteWritten(exchange, verb, { response, after: cached() });
      else if (exchange && trace) noteExchange(trace, exchange, { response });
      return response;
    } catch (error) {
      if (exchange && trace) noteExchange(trace, exchange, { error });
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
    const ended: EventBody = {
      type: "run-ended",
      run: this.start.run,
      ...ending,
      clusterFault,
      writes: this.#writes,
      skipped: this.skipped,
      ...(record && { record }),
    };
    events.emit(ended, () => {
      const { run, causes } = this.start;
      const logged = { subject: run.object, causes, writes: this.#logged ?? [], omitted: this.#unlogged };
      return logFieldsOf(logged, this.#options.redactor);
    });
  }

  #noteWritten(exchange: Exchange, verb: TracedWrite["verb"], answer: Answered): void {
    const { request } = exchange;
    const { origin } = request;
    if (!origin) return;
    const isSentKept = this.trace && (origin.call === "client" || request.upgrade);
    const write = writtenOf(exchange, origin, verb, answer, isSentKept ? sentOf(request) : origin.body);
    this.trace?.noteWrite(write);
    if (origin.call === "event") return;
    if ((this.#logged ??= []).length < MOST_LOGGED_WRITES) this.#logged.push(write);
    else this.#unlogged++;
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

/** One request, from when it was sent. */
interface Exchange {
  readonly request: ApiRequest;
  readonly started: number;
  /** The object that a write names, as the cache had it. */
  readonly before: KubeObject | undefined;
}

interface Answered {
  readonly response: ApiResponse;
  readonly after: KubeObject | undefined;
}

/** What kind of write a request is, if it is one. */
export function writeVerbOf({
  verb,
  patchType,
  query,
  upgrade,
  subresource,
}: ApiRequest): TracedWrite["verb"] | undefined {
  if (upgrade) return subresource === "exec" ? "exec" : "portForward";
  if (verb === "get" || verb === "list" || verb === "watch" || query?.dryRun) return undefined;
  return patchType === "apply" ? "apply" : verb;
}

/** Notes a write that failed, or a read through `ctx.client`. The runtime's own reads are not the handler's business. */
function noteExchange(
  trace: Trace,
  exchange: Exchange,
  answer: { response: ApiResponse } | { error: unknown },
): void {
  const { request, started } = exchange;
  const { origin } = request;
  if (!origin) return;
  const { kind, namespace, name, subresource, cluster, query } = request;
  const { call, source } = origin;
  const place = { kind, namespace, name, subresource, cluster };
  const verb = writeVerbOf(request);
  if ("error" in answer) trace.blame(answer.error, origin.source);

  if (!verb && origin.call === "client") {
    const body = "response" in answer ? answer.response.body : undefined;
    const objects: unknown[] =
      request.verb === "list" && isJsonObject(body) ? ((body.items ?? []) as unknown[]) : body ? [body] : [];
    const error = "error" in answer && !isAbsence(answer.error) ? answer.error : undefined;
    trace.noteRead({
      call: "client",
      source,
      place,
      started,
      labels: query?.labelSelector,
      fields: query?.fieldSelector,
      objects: objects.slice(0, MOST_LISTED).map(retain),
      omitted: Math.max(0, objects.length - MOST_LISTED),
      error,
    });
  } else if ("error" in answer) {
    const { error } = answer;
    const entry = { call, source, place, started, body: origin.body };
    const lost = isConflict(error) || (request.patchType === "json" && isFailedTest(error));
    // A refused dry run is why `applyAll` wrote nothing.
    if (verb)
      trace.noteWrite({
        ...entry,
        verb,
        outcome: lost ? "conflict" : "failed",
        body: sentOf(request),
        error,
      });
    else if (query?.dryRun && request.patchType === "apply" && !lost) {
      trace.noteWrite({ ...entry, verb: "apply", outcome: "failed", error });
    }
  }
}

/** The note of a write that the server has accepted. `after` is the object as the cache has it now. */
function writtenOf(
  { request, started, before }: Exchange,
  { call, source }: Origin,
  verb: TracedWrite["verb"],
  { response, after }: Answered,
  body: TracedWrite["body"],
): TracedWrite {
  const { kind, namespace, subresource, cluster, query, name } = request;
  const place = { kind, namespace, name, subresource, cluster };
  if (request.upgrade) {
    const result = verb === "exec" ? retain(response.body) : undefined;
    return { call, source, place, started, verb, outcome: "written", body, result };
  }
  const told = answerOf(request, response);
  const deleted = verb === "delete" || told?.type === "removed";
  // The cache has made a copy already, which never changes.
  const isCached =
    told?.type === "stored" && told.object.metadata.resourceVersion === after?.metadata.resourceVersion;
  const isObject = isJsonObject(response.body) && response.body.kind !== "Status";
  return {
    call,
    source,
    place,
    started,
    verb,
    outcome: "written",
    effect: deleted ? "deleted" : response.status === 201 ? "created" : "updated",
    body,
    manager: query?.fieldManager,
    before: response.before ?? before,
    result: isCached ? after : isObject ? retain(response.body) : (response.before ?? before),
    changes: undefined,
  };
}

function sentOf({ origin, verb, body }: ApiRequest): TracedWrite["body"] {
  return origin?.body ?? (verb === "delete" || !body ? undefined : toWire(body));
}
