// A running controller: changes go into its queue, and the queue's jobs become runs.
import { keyOf } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import { EVERYWHERE, type ChangeListener, type View } from "../cache/view.ts";
import { judgeEcho, type Write } from "../cache/write.ts";
import type { Cause } from "../queue/cause.ts";
import { Queue, type Job } from "../queue/queue.ts";
import type { KubeObject } from "../resource/object.ts";
import type { ControllerDefinition } from "./definition.ts";
import type { Environment, Memory, OperatorEnvironment } from "./environment.ts";
import { holds } from "../resource/finalizer.ts";
import { identityOf } from "./identity.ts";
import type { Interruption } from "./outcome.ts";
import { byOwner, ownerKeyOf } from "./ownership.ts";
import { Run } from "./run.ts";
import { Selection, type Due } from "./selection.ts";
import { gone } from "./subject.ts";
import { causeOf, refOf, triggerOf } from "./triggers.ts";

/** One controller of a started operator. */
export class Loop {
  readonly #env: Environment;
  readonly #selection: Selection;
  readonly #views: View[];
  readonly #queue: Queue;
  readonly #memories = new Map<string, Memory>();
  readonly #runs = new Map<string, Run>();
  #state: "syncing" | "running" | "stopped" = "syncing";

  /** Starts the watches. Nothing runs before `startIfSynced` finds them all in step. */
  constructor(operator: OperatorEnvironment, definition: ControllerDefinition) {
    const { cache, clock } = operator;
    const { owns, reads, writes, concurrency, backoff, resync } = definition;
    this.#env = {
      ...operator,
      definition,
      identity: identityOf(operator.name, definition.name, definition.finalizer),
    };
    this.#queue = new Queue({ clock, concurrency, backoff, resync, run: (job) => this.#take(job) });
    this.#selection = new Selection(this.#env);

    const { matching, all } = this.#selection;
    const children = new Set(owns.map((kind) => cache.of(kind).children()));
    const others = [...reads, ...writes].map((kind) => cache.of(kind).everything());
    this.#views = [matching, ...(all ? [all] : []), ...children, ...others];
    matching.onNamespace(EVERYWHERE, (change) => this.#onObject(change));
    all?.onNamespace(EVERYWHERE, (change) => this.#onAnyObject(change));
    for (const view of children) view.onNamespace(EVERYWHERE, (change) => this.#onChild(change));
  }

  /** Begins to run objects once every watch has had a whole list. Says whether it has begun. */
  startIfSynced(): boolean {
    if (
      this.#state === "syncing" &&
      this.#views.every((view) =>
        this.#env.cache.of(view.kind).namespaces.every((namespace) => view.isSynced(namespace)),
      )
    ) {
      this.#state = "running";
      for (const object of this.#selection.all?.inNamespace(EVERYWHERE) ?? []) {
        if (this.#selection.isStray(keyOf(object))) this.#queue.add(keyOf(object), { type: "startup" });
      }
      this.#queue.open();
    }
    return this.#state === "running";
  }

  /** Starts nothing more, and resolves when the runs in progress have ended. */
  async drain(): Promise<void> {
    this.#state = "stopped";
    this.#queue.close();
    await Promise.all([...this.#runs.values()].map((run) => run.ended));
  }

  interrupt(reason: Interruption): void {
    for (const run of this.#runs.values()) run.interrupt(reason);
  }

  #onObject(change: Change<Write>): void {
    const { key, previous, current } = change;
    if (previous && previous.metadata.uid !== current?.metadata.uid) {
      // To a watch with a selector, an object that stops matching looks deleted. Its run may finish.
      const deleted = current !== undefined || !this.#env.definition.selector;
      if ((this.#memories.get(key)?.uid ?? previous.metadata.uid) === previous.metadata.uid)
        this.#forget(key, deleted);
      // A late answer can tell of a predecessor's end after its namesake has been queued.
      if (!current && this.#selection.matching.get(key)) this.#queue.add(key, { type: "created" });
      if (!current && this.#selection.isStray(key)) this.#queue.add(key, { type: "deselected" });
    }
    if (!current) return;
    const type = triggerOf(change, this.#env.identity.finalizer);
    if (type) this.#trigger(key, type, change);
    else this.#ignore(current, change, "no-relevant-change");
  }

  #onAnyObject(change: Change<Write>): void {
    const { key, previous, current } = change;
    const { finalizer } = this.#env.identity;
    if (this.#state === "syncing") return;
    if (!current && this.#memories.get(key)?.uid === previous?.metadata.uid) this.#forget(key, true);
    if (this.#selection.isStray(key) && (triggerOf(change, finalizer) || !holds(previous, finalizer))) {
      this.#queue.add(key, { type: current?.metadata.deletionTimestamp ? "deleting" : "deselected" });
    }
  }

  #onChild(change: Change<Write>): void {
    // Every object has its first run still ahead of it.
    if (this.#state === "syncing") return;
    const owners = new Set<string>();
    for (const child of [change.previous, change.current]) {
      const key = ownerKeyOf(child, this.#env.identity);
      if (child && key !== undefined && this.#memories.get(key)?.uid === byOwner(child)) owners.add(key);
    }
    for (const key of owners) this.#trigger(key, "child", change);
  }

  // Made apart from the run, which a closure beside it would keep in memory for as long as the object lives.
  #readListener(key: string): ChangeListener {
    return (change) => {
      const isChild = ownerKeyOf(change.current ?? change.previous, this.#env.identity) === key;
      this.#trigger(key, isChild ? "child" : "read", change);
    };
  }

  #trigger(key: string, type: Cause["type"], change: Change<Write>): void {
    const add = (): void => this.#queue.add(key, causeOf(type, change, this.#env.events.detailed));
    const memory = this.#memories.get(key);
    const { previous, current } = change;
    const newSpec = type === "edited" && previous?.metadata.generation !== current?.metadata.generation;
    // An object that deletes itself must still be finalized, and one that edits its spec must observe it.
    if (!memory || type === "deleting" || (newSpec && this.#env.definition.managesStatus)) return add();
    judgeEcho(change, memory, (echo) =>
      echo ? this.#ignore(this.#selection.matching.get(key), change, "own-write") : add(),
    );
  }

  #ignore(
    object: KubeObject | undefined,
    change: Change<Write>,
    reason: "own-write" | "no-relevant-change",
  ): void {
    const { events, definition } = this.#env;
    const changed = change.current ?? change.previous;
    if (!events.detailed || !object || !changed) return;
    const other = changed.metadata.uid === object.metadata.uid ? undefined : { changed: refOf(changed) };
    events.emit({ type: "ignored", controller: definition.name, object: refOf(object), reason, ...other });
  }

  #take(job: Job): void {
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
    const onRead = this.#readListener(key);
    const run = new Run(this.#env, { ...due, job, memory, view: this.#selection.matching, onRead });
    this.#runs.set(key, run);
    void run.ended.then(() => this.#runs.get(key) === run && this.#runs.delete(key));
  }

  #forget(key: string, deleted: boolean): void {
    if (deleted) this.#runs.get(key)?.interrupt(gone());
    this.#queue.forget(key);
    this.#dropMemory(key);
  }

  #dropMemory(key: string): void {
    const memory = this.#memories.get(key);
    if (!memory) return;
    this.#memories.delete(key);
    memory.forgotten = true;
    memory.reads?.release();
    this.#env.faults.clear(memory);
  }
}
