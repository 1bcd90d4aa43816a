// A running controller: changes go into its queue, and the queue's jobs become runs.
import type { Action, Cause, SubjectRef } from "@trimtab/protocol/record";
import { keyOf, kindId, parseKey } from "../cache/key.ts";
import { EVERYWHERE, type View } from "../cache/view.ts";
import { mergeCause } from "../queue/cause.ts";
import { Queue, type Job } from "../queue/queue.ts";
import { holds } from "../resource/finalizer.ts";
import type { ControllerDefinition } from "./definition.ts";
import { DepthGauge } from "./depth-gauge.ts";
import type { Environment, Memory, OperatorEnvironment } from "./environment.ts";
import { Holds } from "./holds.ts";
import { identityOf } from "./identity.ts";
import type { Interruption } from "./outcome.ts";
import { Pauses } from "./pauses.ts";
import { Routing } from "./routing.ts";
import { Run } from "./run.ts";
import { Selection, type Due } from "./selection.ts";
import { gone } from "./subject.ts";

/** One controller of a started operator. */
export class Loop {
  readonly definition: ControllerDefinition;
  readonly #env: Environment;
  readonly #selection: Selection;
  readonly #routing: Routing;
  readonly #holds: Holds | undefined;
  readonly #queue: Queue;
  readonly #pauses: Pauses;
  readonly #memories = new Map<string, Memory>();
  readonly #runs = new Map<string, Run>();
  /** The causes of objects whose namespace has just joined, by namespace and key. */
  readonly #parked = new Map<string, Map<string, Cause[]>>();
  #state: "syncing" | "running" | "stopped" = "syncing";

  /** Starts the watches. Nothing runs before `advance` finds them in step. */
  constructor(operator: OperatorEnvironment, definition: ControllerDefinition) {
    const { concurrency, backoff, resync, handlers, writes } = definition;
    const env = {
      ...operator,
      definition,
      identity: identityOf(operator.name, definition.name, definition.finalizer),
    };
    this.definition = definition;
    this.#env = env;
    const gauge = new DepthGauge(env);
    this.#queue = new Queue({
      clock: env.clock,
      concurrency,
      backoff,
      resync,
      run: (job) => this.#take(job),
      moved: () => gauge.moved(this.#queue),
    });
    this.#pauses = new Pauses(env.events, this.#queue);
    this.#selection = new Selection(env);
    this.#holds = handlers.finalize && writes.length > 0 ? new Holds(env, this.#selection) : undefined;
    this.#routing = new Routing({
      env,
      selection: this.#selection,
      queue: this.#queue,
      holds: this.#holds,
      memories: this.#memories,
      isSyncing: () => this.#state === "syncing",
      forget: (key, deleted) => this.#forget(key, deleted),
    });
  }

  /** Begins to run the objects whose watches have all had a whole list. Says whether that is so everywhere. */
  advance(): boolean {
    const { cache, followsNamespaces } = this.#env;
    const { views } = this.#routing;
    const isWhole = (view: View): boolean =>
      cache.of(view.kind).namespaces.every((namespace) => this.#isInStep(view, namespace));
    // Anyone can label a namespace, so one that we cannot read must hold up no other.
    const awaited = views.filter((view) => !followsNamespaces || view.kind.scope === "Cluster");
    if (this.#state === "syncing" && awaited.every(isWhole)) {
      this.#state = "running";
      for (const object of this.#selection.all?.inNamespace(EVERYWHERE) ?? []) {
        if (this.#selection.isStray(keyOf(object))) this.#queue.add(keyOf(object), { type: "startup" });
      }
      this.#queue.open();
      this.#holds?.open();
    }
    for (const [namespace, parked] of this.#parked) {
      if (!this.#canRunIn(namespace)) continue;
      this.#parked.delete(namespace);
      for (const [key, causes] of parked) for (const cause of causes) this.#queue.add(key, cause);
    }
    return this.#state === "running" && (!followsNamespaces || views.every(isWhole));
  }

  /** Asks for a run, and says whether the object is this controller's. */
  enqueue(key: string, cause: Cause): boolean {
    if (this.#state === "stopped" || !this.#selection.due(key)) return false;
    this.#queue.add(key, cause);
    return true;
  }

  /** Does what a plugin asks, and says whether the object is this controller's. */
  act(type: Action["type"], key: string): boolean {
    const object = this.#selection.matching.get(key);
    if (!object || this.#state === "stopped") return false;
    if (type === "reconcile") return this.enqueue(key, { type: "manual" });
    const { uid } = object.metadata;
    // Plugins are about to hear of the object, and only one that is remembered has its end told.
    if (!this.#memories.has(key)) this.#memories.set(key, { uid, runs: 0 });
    if (type === "pause") this.#pauses.pause(key, this.#subjectOf(key, uid));
    else this.#pauses.resume(key);
    return true;
  }

  /** Runs the objects whose last run depended on a topic. */
  wake(topic: string, cause: Cause): void {
    for (const [key, { topics }] of this.#memories) if (topics?.has(topic)) this.#queue.add(key, cause);
  }

  /** How many objects in a namespace could not be deleted without this controller. */
  countHeldIn(namespace: string): number {
    const { all, matching } = this.#selection;
    const objects = (all ?? matching).inNamespace(namespace);
    return objects.filter((object) => holds(object, this.#env.identity.finalizer)).length;
  }

  /** Starts nothing more, and resolves when the runs in progress have ended. */
  async drain(): Promise<void> {
    this.#state = "stopped";
    this.#queue.close();
    this.#holds?.close();
    await Promise.all([...this.#runs.values()].map((run) => run.ended));
  }

  interrupt(reason: Interruption): void {
    for (const run of this.#runs.values()) run.interrupt(reason);
  }

  #isInStep(view: View, namespace: string): boolean {
    const state = view.stateOf(view.kind.scope === "Cluster" ? EVERYWHERE : namespace);
    return state === "synced" || (state === "missing" && this.definition.optional.has(kindId(view.kind)));
  }

  #canRunIn(namespace: string): boolean {
    return this.#routing.views.every((view) => this.#isInStep(view, namespace));
  }

  #park({ key, causes }: Job, namespace: string): void {
    if (!this.#env.cache.of(this.definition.kind).namespaces.includes(namespace)) return;
    const parked = this.#parked.get(namespace) ?? new Map<string, Cause[]>();
    const merged = parked.get(key) ?? [];
    for (const cause of causes) mergeCause(merged, cause);
    this.#parked.set(namespace, parked.set(key, merged));
  }

  #take(job: Job): void {
    const namespace = this.#env.followsNamespaces ? parseKey(job.key).namespace : undefined;
    const isEarly = namespace && !this.#canRunIn(namespace);
    if (isEarly) this.#park(job, namespace);
    if (isEarly || this.#pauses.holdsBack(job)) {
      job.finish({ type: "over" });
      return job.unlock();
    }
    if (!this.#selection.isStray(job.key)) return this.#run(job, this.#selection.due(job.key));
    this.#selection.dueAsStray(job.key).then(
      (due) => this.#run(job, due),
      (error: Error) => {
        if (this.#state !== "stopped") this.#env.faults.report(this.#memoryOfStray(job.key), error);
        job.finish({ type: "failed" });
        job.unlock();
      },
    );
  }

  #memoryOfStray(key: string): Memory {
    const memory = this.#memories.get(key) ?? {
      uid: this.#selection.all?.get(key)?.metadata.uid ?? "",
      runs: 0,
    };
    this.#memories.set(key, memory);
    return memory;
  }

  #run(job: Job, due: Due | undefined): void {
    const { key } = job;
    const known = this.#memories.get(key);
    const isNamesake = due && known && known.uid !== due.object.metadata.uid;
    if (!due || isNamesake || this.#state === "stopped") {
      // Causes that came in while the server was asked about a stray must not be dropped with the memory.
      if (isNamesake) this.#forget(key, true);
      else this.#dropMemory(key);
      if (isNamesake) this.#queue.add(key, { type: "created" });
      job.finish({ type: "over" });
      return job.unlock();
    }
    const memory = known ?? { uid: due.object.metadata.uid, runs: 0 };
    this.#memories.set(key, memory);
    const onRead = this.#routing.readListener(key);
    const run = new Run(this.#env, {
      ...due,
      job,
      memory,
      view: this.#selection.matching,
      onRead,
      holds: this.#holds,
    });
    this.#runs.set(key, run);
    void run.ended.then(() => this.#runs.get(key) === run && this.#runs.delete(key));
  }

  #forget(key: string, deleted: boolean): void {
    if (deleted) this.#runs.get(key)?.interrupt(gone());
    this.#queue.forget(key);
    this.#pauses.forget(key);
    const { namespace = EVERYWHERE } = parseKey(key);
    const parked = this.#parked.get(namespace);
    if (parked?.delete(key) && parked.size === 0) this.#parked.delete(namespace);
    this.#dropMemory(key);
  }

  #dropMemory(key: string): void {
    const memory = this.#memories.get(key);
    if (!memory) return;
    this.#memories.delete(key);
    memory.forgotten = true;
    memory.reads?.release();
    this.#env.faults.clear(memory);
    if (this.#state === "stopped") return;
    this.#env.examiner.discharge(this.definition.name, memory);
    this.#env.events.emit({ type: "object", state: "gone", ...this.#subjectOf(key, memory.uid) });
  }

  #subjectOf(key: string, uid: string): SubjectRef {
    const { name: controller, kind } = this.definition;
    const { namespace, name } = parseKey(key);
    return {
      controller,
      object: { apiVersion: kind.apiVersion, kind: kind.kind, ...(namespace && { namespace }), name, uid },
    };
  }
}
