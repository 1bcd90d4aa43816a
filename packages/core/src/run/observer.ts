// The one place where a run is recorded and its secrets are learned. A request gets here through the cluster's
// middleware, and a read from the cache through `read`, which does both. The trace's notes of reads are private
// to this file, so a read cannot be recorded without its secrets being learned.
import type { Cause, NextRun } from "@trimtab/protocol/record";
import { idOf } from "../cache/key.ts";
import type { ApiRequest, ApiResponse, Channel, Observer, Origin } from "../client/request.ts";
import { lazyMap } from "../collections/lazy-map.ts";
import { LONGEST_MESSAGE_BYTES } from "../definition/conditions.ts";
import { type Result, resultOfError } from "../definition/outcome.ts";
import type { EndedRun } from "../diagnosis/wording.ts";
import type { Log } from "../events/log.ts";
import { safeText } from "../events/serialize.ts";
import { clone, extended, toWire } from "../json/value.ts";
import { completeCause } from "../record/causes.ts";
import { COPIES_ANNOTATION, copiesIn, learnCopies } from "../record/copies.ts";
import { type RunObjects, RunRecorder, type RunStart, writeVerbOf } from "../record/recorder.ts";
import { learnSecrets } from "../record/secrets.ts";
import { MOST_LISTED, type Place, type Trace, type TracedRead } from "../record/trace.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Kind, KindName, KubeBody, KubeObject } from "../resource/kind.ts";
import type { Dependencies } from "./dependencies.ts";
import type { ControllerHost } from "./host.ts";
import { NotedCopies } from "./noted-copies.ts";
import type { ReconcileState } from "./state.ts";

const RUNTIME_CALLS = new Set<Origin["call"] | undefined>(["status", "finalizer", "hold", "event"]);
// They write what the handler gives, and put no annotation beside it.
const UNMARKED_CALLS = new Set<Origin["call"] | undefined>(["status", "patch", "client"]);
const MOST_WRITTEN = 50;

/** The part of a trace that says which of the handler's lines did what. */
export type SourceNotes = Pick<
  Trace,
  "caller" | "last" | "statusSources" | "blamed" | "noteThrown" | "noteTime"
>;

/** The observer of one run. */
export class RunObserver implements Observer {
  /** The object's own. Whatever is shown of this run goes through it. */
  readonly redactor: Redactor;
  readonly copies: NotedCopies;
  /** Absent unless a plugin listens, or a diagnosis needs evidence. */
  readonly sources: SourceNotes | undefined;
  readonly #host: ControllerHost;
  readonly #state: ReconcileState;
  readonly #dependencies: Dependencies;
  readonly #recorder: RunRecorder;
  readonly #replaced: ReconcileState["replaced"];
  /** What the writes were to, by `idOf`, leaving out the runtime's own. Absent while there are none. */
  #written: string[] | undefined;
  #warned: Set<string> | undefined;
  #hasLineage = false;

  constructor(
    host: ControllerHost,
    state: ReconcileState,
    dependencies: Dependencies,
    start: RunStart,
    object: KubeObject,
  ) {
    const { events, clock, detector } = host;
    const { kind } = host.definition;
    detector.begin(state, start.run, start);
    const redactor = (state.redactor ??= events.redactor.forObject(object.metadata.namespace));
    const isTraced = detector.wantsEvidence(state) || state.rejections !== undefined;
    this.#host = host;
    this.#state = state;
    this.#dependencies = dependencies;
    const { operator } = host.identity;
    this.#recorder = new RunRecorder({ events, clock, operator, kind, redactor, isTraced }, start);
    this.#replaced = state.replaced;
    state.replaced = undefined;
    this.sources = this.#recorder.trace;
    this.redactor = redactor;
    this.copies = new NotedCopies(host, object, redactor);
    redactor.beginRun();
    this.learn(kind, object);
  }

  /** For the runtime's own lines about this run. */
  get log(): Log {
    return this.#host.events.log({ run: this.#recorder.start.run, redactor: this.redactor });
  }

  /** For the handler's lines, which also go into the record. */
  handlersLog(): Log {
    const { trace, start } = this.#recorder;
    return this.#host.events.log({
      run: start.run,
      redactor: this.redactor,
      onLine: trace && ((line) => trace.noteLog(line)),
    });
  }

  /** The result of what was thrown, with no secret in it. */
  resultOf(error: unknown): Result {
    return resultOfError(error, this.redactor);
  }

  /** What the `ctx` call that is being made right now does its writes for. It must be asked before any await. */
  origin(call: Origin["call"], body?: object): Origin {
    return { call, source: this.sources?.caller, body: this.sources && body && toWire(body) };
  }

  /** Notes the line of the `ctx` call that is being made right now for its error, whose own stack is the runtime's. */
  blaming<T>(perform: () => Promise<T>): Promise<T> {
    const source = this.sources?.caller;
    if (!source) return perform();
    return perform().catch((error: unknown) => {
      this.#recorder.trace?.blame(error, source);
      throw error;
    });
  }

  /**
   * Makes a read that the cache answers. It must be called before any await. Of a long `ctx.list`, it learns from as many
   * objects as a record shows. The others reach the handler only through `copiesOf`.
   */
  async read(
    question: Pick<TracedRead, "call" | "place" | "labels" | "fields">,
    perform: () => Promise<readonly KubeObject[]>,
  ): Promise<readonly KubeObject[]> {
    const { trace } = this.#recorder;
    const entry = trace && extended(question, { source: trace.caller, started: this.#host.clock.now() });
    try {
      const objects = await perform();
      const shown = question.call === "list" ? objects.slice(0, MOST_LISTED) : objects;
      for (const object of shown) this.learn(question.place.kind, object);
      if (entry) trace.noteRead(extended(entry, { objects }));
      return objects;
    } catch (error) {
      if (entry) trace.noteRead({ ...entry, objects: [], error });
      throw error;
    }
  }

  /** What the handler gets of a list that `read` gave. In a long one, it pays only for the objects that it touches. */
  copiesOf(kind: Kind, objects: readonly KubeObject[]): KubeObject[] {
    if (objects.length <= MOST_LISTED) return objects.map(clone);
    return lazyMap(objects, (object) => {
      this.learn(kind, object);
      return clone(object);
    });
  }

  askedIfServed(kind: Kind, served: boolean): void {
    const { trace } = this.#recorder;
    const started = this.#host.clock.now();
    const source = trace?.caller;
    trace?.noteRead({ call: "isServed", place: { kind }, objects: [], served, source, started });
  }

  /** Has a Secret's values, sensitive fields, marked copies, or an issued token, redacted from now on. */
  learn(kind: Kind, body: unknown): void {
    learnSecrets(this.redactor, kind, body, (object) => this.copies.of(kind, object));
  }

  /** The same for what the handler is writing. A marked field may be getting a harmless value. */
  learnWanted(kind: Kind, body: unknown, literal?: unknown): void {
    learnSecrets(this.redactor, kind, body, () => []);
    if (literal) this.redactor.vouchFor(literal);
  }

  /** The server may quote what is there now. In a field that is as declared, only the values need to be hidden. */
  comparing(kind: Kind, live: KubeObject, declared: KubeBody): void {
    this.learn(kind, live);
    this.redactor.vouchFor(declared);
  }

  /**
   * The annotation that says which fields of a child hold a copy of a secret, if any does. A field that gets a copy
   * now most likely had an older one, marked or not.
   */
  copiesIn(body: KubeBody, live?: KubeObject): Record<string, string> {
    const routes = copiesIn(body, this.redactor);
    learnCopies(this.redactor, live, routes);
    return routes.length > 0 ? { [COPIES_ANNOTATION]: JSON.stringify(routes) } : {};
  }

  adopting(place: string): void {
    this.#recorder.trace?.noteAdoption(place);
  }

  /** Notes a write that was not needed. `live` must be the cache's own, or otherwise never change. */
  skipped({ call, source, body }: Origin, verb: "apply" | "patch", place: Place, live?: KubeObject): void {
    const { trace } = this.#recorder;
    this.#recorder.skipped++;
    const started = this.#host.clock.now();
    trace?.noteWrite({ call, source, body, verb, place, outcome: "skipped", result: live, started });
  }

  /** Notes an apply that the server's answer to another request has ruled out. */
  refused({ call, source, body }: Origin, place: Place, error: unknown): void {
    const started = this.#host.clock.now();
    const write = { call, source, body, place, error, started };
    this.#recorder.trace?.noteWrite({ ...write, verb: "apply", outcome: "failed" });
  }

  warn(text: string, origin: Origin | undefined): void {
    if (this.#warned?.has(text)) return;
    (this.#warned ??= new Set()).add(text);
    const message = this.#host.events.warnOnce(text, this.log);
    this.#recorder.trace?.noteLog({ level: "warn", message }, origin?.source);
  }

  /** Notes what discovery has said of a kind, for a replay. */
  discovered(cluster: string | undefined, name: KindName, found: Kind | undefined): void {
    const { apiVersion, kind } = name;
    this.#recorder.trace?.noteKind({ apiVersion, kind, cluster, plural: found?.plural, scope: found?.scope });
  }

  /** The same for a kind that could not be looked up, or whose children could not be listed. */
  failedToFind(cluster: string | undefined, { apiVersion, kind }: KindName, error: Error): void {
    this.#recorder.trace?.noteKind({ apiVersion, kind, cluster, error });
  }

  record(request: ApiRequest, next: Channel, cached: () => KubeObject | undefined): Promise<ApiResponse> {
    return writeVerbOf(request)
      ? this.#write(request, next, cached)
      : this.#recorder.send(request, next, () => undefined);
  }

  begin(): void {
    this.#recorder.begin();
  }

  /** Tells how the run ended, and has it looked at for hot loops and the like. */
  end(
    result: Result,
    next: NextRun | undefined,
    about: Pick<EndedRun, "isBusy" | "deleting">,
    objects: () => RunObjects,
  ): void {
    const { detector, definition, identity } = this.#host;
    const { redactor } = this;
    const { trace, start } = this.#recorder;
    const { outcome, reason, error, fault } = result;
    const message = safeText(result.message, redactor, LONGEST_MESSAGE_BYTES);
    const end = { outcome, reason, message, error, next, clusterFault: fault !== undefined };
    if (
      start.handler === "finalize" &&
      (outcome === "waiting" || outcome === "failed" || outcome === "stalled")
    )
      this.#state.finalizing = { outcome, message };
    this.#recorder.end(end, () => ({ causes: this.#completeCauses(), ...objects() }));
    const controller = extended(identity, { timeout: definition.timeout });
    const ended = { run: start.run, written: this.#written, trace, redactor, controller, ...end, ...about };
    if (!this.#state.forgotten) detector.examine(this.#state, ended);
    redactor.endRun();
  }

  async #write(
    request: ApiRequest,
    next: Channel,
    cached: () => KubeObject | undefined,
  ): Promise<ApiResponse> {
    const { detector } = this.#host;
    const { kind, namespace, name = "", cluster, origin } = request;
    const before = this.sources && cached();
    if (before) this.learn(kind, before);
    if (!this.#hasLineage) detector.noteLineage(this.#recorder.start.run, this.#recorder.start.causes);
    this.#hasLineage = true;

    let response: ApiResponse;
    try {
      response = await this.#recorder.send(request, next, cached);
    } catch (error) {
      this.#dependencies.failedToWrite(request, error);
      throw error;
    }
    this.#dependencies.wrote(request);
    this.#written ??= [];
    if (this.#written.length < MOST_WRITTEN && !RUNTIME_CALLS.has(origin?.call))
      this.#written.push(idOf({ kind: kind.kind, namespace, name, cluster }));
    if (origin?.call === "client") {
      // Through the client, a handler can write an object that it has not read.
      if (!request.subresource) this.learn(kind, response.body);
      // An update also sends back what the handler has only read.
      if (request.verb !== "update") this.redactor.vouchFor(request.body);
    }
    if (UNMARKED_CALLS.has(origin?.call)) this.copies.written(request, response.body, before);
    return response;
  }

  #completeCauses(): readonly Cause[] {
    const { start, trace } = this.#recorder;
    const replaced = this.#replaced;
    if (!replaced || !trace) return start.causes;
    const read = trace.reads.flatMap(({ objects }) => objects) as KubeObject[];
    return start.causes.map((cause) => completeCause(cause, replaced, read, this.redactor));
  }
}
