// A running controller: changes go into its queue, and the queue's jobs become runs.
import type { Cause, SubjectRef } from "@trimtab/protocol/record";
import { EVERYWHERE, keyOf, kindId, parseKey } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import { Bag } from "../collections/bag.ts";
import { isObserved } from "../definition/conditions.ts";
import type { Interruption } from "../definition/outcome.ts";
import { endJob, type Job, Queue } from "../queue/queue.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { ControllerHost } from "../run/host.ts";
import type { Due } from "../run/parts.ts";
import { Run } from "../run/run.ts";
import type { ReconcileState } from "../run/state.ts";
import { gone } from "../run/subject.ts";
import { depthGauge } from "./depth-gauge.ts";
import type { ControllerHooks } from "./hooks.ts";
import { Routing } from "./routing.ts";
import { Selection } from "./selection.ts";

/** Attaches to a controller. It is called before the loop's own watches start. */
export type Feature = (loop: Loop) => ControllerHooks;

/** One controller of a started operator. */
export class Loop {
  readonly host: ControllerHost;
  readonly queue: Queue;
  readonly selection: Selection;
  readonly #hooks: readonly ControllerHooks[];
  readonly #routing: Routing;
  readonly #states = new Map<string, ReconcileState>();
  readonly #runs = new Bag<Run>();
  #phase: "syncing" | "running" | "stopped" = "syncing";

  /** Starts the watches. Nothing runs before `advance` finds them synced. */
  constructor(host: ControllerHost, features: readonly Feature[]) {
    const { concurrency, backoff, resync } = host.definition;
    const moved = depthGauge(host, () => this.#mayRun());
    this.host = host;
    this.queue = new Queue({
      clock: host.clock,
      concurrency,
      backoff,
      resync,
      run: (job) => this.take(job),
      moved: () => moved(this.queue),
    });
    this.selection = new Selection(host);
    this.#hooks = features.map((attach) => attach(this));
    this.#routing = new Routing(host, {
      selection: this.selection,
      queue: this.queue,
      hooks: this.#hooks,
      states: this.#states,
      isSyncing: () => this.#phase === "syncing",
      forget: (key, deleted) => this.forget(key, deleted),
    });
  }

  get isRunning(): boolean {
    return this.#phase === "running";
  }

  /** The views that have yet to have a whole list somewhere. */
  get awaited(): View[] {
    const { cache } = this.host.cluster;
    return this.#routing.views.filter(
      (view) => !cache.of(view.kind).namespaces.every((each) => this.#isSynced(view, each)),
    );
  }

  /** Whether every watch that a run in this namespace depends on has had a whole list. */
  isSyncedIn(namespace: string): boolean {
    return this.#routing.views.every((view) => this.#isSynced(view, namespace));
  }

  /** Begins to run objects, once the watches allow it. Says whether all of them have synced. */
  advance(): boolean {
    const { awaited } = this;
    const lenient = this.#hooks.filter((hooks) => hooks.canBeginWithout !== undefined);
    const canBegin = awaited.every((view) => lenient.some((hooks) => hooks.canBeginWithout?.(view)));
    if (this.#phase === "syncing" && canBegin && this.#mayRun()) this.#begin();
    for (const hooks of this.#hooks) hooks.progressed?.();
    // That it runs proves that all have synced once, unless it may have begun without some.
    return awaited.length === 0 || (this.isRunning && lenient.length === 0);
  }

  /** This replica has begun to lead. */
  elected(): void {
    for (const hooks of this.#hooks) hooks.elected?.();
  }

  /** Aborts the runs, and goes back to only watching. Someone else takes over, so all that was known is void. */
  suspend(reason: Interruption): void {
    this.interrupt(reason);
    if (!this.isRunning) return;
    this.#phase = "syncing";
    this.queue.suspend();
    for (const hooks of this.#hooks) hooks.suspended?.();
    for (const key of [...this.#states.keys()]) this.forget(key, false);
  }

  /** Starts nothing more, and resolves when the runs in progress have ended. */
  async drain(): Promise<void> {
    this.#phase = "stopped";
    this.queue.close();
    for (const hooks of this.#hooks) hooks.stopping?.();
    await Promise.all([...this.#runs].map((run) => run.ended));
    for (const hooks of this.#hooks) hooks.stopped?.();
  }

  interrupt(reason: Interruption): void {
    for (const run of this.#runs) run.interrupt(reason);
  }

  /** Asks for a run, and says whether the object is this controller's. */
  enqueue(key: string, cause: Cause): boolean {
    if (this.#phase === "stopped" || !this.#mayRun() || !this.selection.due(key)) return false;
    this.queue.add(key, cause);
    return true;
  }

  /** Runs the objects whose last run depended on a topic. */
  wake(topic: string, cause: Cause): void {
    for (const [key, { topics }] of this.#states) if (topics?.has(topic)) this.queue.add(key, cause);
  }

  /** An object's runs in progress. */
  runsOf(key: string): Run[] {
    return this.#runs.filter((run) => run.key === key);
  }

  /** Cuts an object's run short. Once that has ended, so do its diagnoses and faults, which no next run will end. */
  async halt(key: string, reason: Interruption): Promise<void> {
    const { definition, detector, faults } = this.host;
    const state = this.#states.get(key);
    const runs = this.runsOf(key);
    for (const run of runs) run.interrupt(reason);
    await Promise.all(runs.map((run) => run.ended));
    if (!state) return;
    faults.clear(state);
    detector.forget(definition.name, state);
  }

  /** What is remembered of an object from now on. */
  stateOf(key: string, uid: string): ReconcileState {
    const state = this.#states.get(key) ?? { uid, runs: 0 };
    this.#states.set(key, state);
    return state;
  }

  /** What is remembered of an object, if anything is. */
  knownStateOf(object: KubeObject): ReconcileState | undefined {
    const state = this.#states.get(keyOf(object));
    return state?.uid === object.metadata.uid ? state : undefined;
  }

  /** Gives a job its turn. Only a feature that has kept one waiting needs this. */
  take(job: Job): void {
    const { selection } = this;
    const { key } = job;
    if (this.#hooks.some((hooks) => hooks.intercept?.(job))) return;
    if (!selection.isDeselected(key)) return this.#run(job, selection.due(key));
    selection
      .dueAsDeselected(key)
      .then((due) => {
        if (!due || !this.#hooks.some((hooks) => hooks.intercept?.(job, due.object))) this.#run(job, due);
      })
      .catch((error: Error) => {
        if (this.#phase !== "stopped")
          this.host.faults.report(this.stateOf(key, selection.all?.get(key)?.metadata.uid ?? ""), error);
        endJob(job, "failed");
      });
  }

  /** Starts a run. Only a feature that has intercepted the job needs this. */
  start(job: Job, { object, handler }: Due, state: ReconcileState): void {
    const { key } = job;
    const run = new Run(this.host, {
      object,
      handler,
      job,
      state,
      view: this.selection.matching,
      onRead: this.#routing.readListener(key),
      again: (cause) => this.enqueue(key, cause),
      hooksFor: (parts) => this.#hooks.flatMap((hooks) => hooks.run?.(parts) ?? []),
    });
    this.#runs.add(run);
    void run.ended.then(() => this.#runs.delete(run));
  }

  /** Drops all that is known of an object. `deleted` cuts its run short. */
  forget(key: string, deleted: boolean): void {
    for (const run of deleted ? this.runsOf(key) : []) run.interrupt(gone());
    this.queue.forget(key);
    for (const hooks of this.#hooks) hooks.forgot?.(key);
    this.#dropState(key);
  }

  /** How events name one of this controller's objects. */
  subjectOf(key: string, uid: string): SubjectRef {
    const { name: controller, kind } = this.host.definition;
    const { namespace, name } = parseKey(key);
    return {
      controller,
      object: { apiVersion: kind.apiVersion, kind: kind.kind, ...(namespace && { namespace }), name, uid },
    };
  }

  #mayRun(): boolean {
    return this.#hooks.every((hooks) => hooks.mayRun?.() ?? true);
  }

  #isSynced(view: View, namespace: string): boolean {
    const state = view.stateOf(view.kind.scope === "Cluster" ? EVERYWHERE : namespace);
    return (
      state === "synced" || (state === "missing" && this.host.definition.optional.has(kindId(view.kind)))
    );
  }

  #begin(): void {
    const { matching } = this.selection;
    this.#phase = "running";
    for (const key of this.selection.deselectedKeys()) this.queue.add(key, { type: "startup" });
    for (const hooks of this.#hooks) hooks.beginning?.();
    // What was created, edited or deleted while no operator ran should not wait behind what only needs a look.
    for (const object of matching.inNamespace(EVERYWHERE))
      if (isObserved(object)) this.queue.defer(keyOf(object));
    this.queue.open();
    for (const hooks of this.#hooks) hooks.begun?.();
  }

  #run(job: Job, due: Due | undefined): void {
    const { key } = job;
    const known = this.#states.get(key);
    const isNamesake = due && known && known.uid !== due.object.metadata.uid;
    if (due && !isNamesake && this.isRunning)
      return this.start(job, due, this.stateOf(key, due.object.metadata.uid));
    // An answer has shown the namesake. Only the watch can tell whether its predecessor is still to be finalized.
    if (isNamesake && this.selection.matching.watched(key)?.metadata.uid === known.uid) return endJob(job);
    if (isNamesake) {
      this.forget(key, true);
      this.queue.add(key, { type: "created" });
    } else {
      // Causes that came in while the server was asked about a deselected object must stay.
      this.#dropState(key);
    }
    endJob(job);
  }

  #dropState(key: string): void {
    const state = this.#states.get(key);
    if (!state) return;
    const { definition, faults, detector } = this.host;
    this.#states.delete(key);
    state.forgotten = true;
    state.reads?.release();
    faults.clear(state);
    if (this.#phase !== "stopped") detector.forget(definition.name, state);
  }
}
