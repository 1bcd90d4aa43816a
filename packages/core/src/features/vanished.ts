// The API server decides whether an object has finalizers before it deletes it, and does not look again. So a
// deletion that is under way while our finalizer goes on takes the object at once, after a reconcile has begun.
// Nothing in the cluster remembers it then, and only this process can still clean up.
import { describeObject } from "@trimtab/protocol/record";
import { parseKey, refOf } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import type { Write } from "../cache/write.ts";
import type { ControllerHooks } from "../controller/hooks.ts";
import type { Loop } from "../controller/loop.ts";
import { pauseOf } from "../definition/paused.ts";
import { endJob, type Job } from "../queue/queue.ts";
import { hasFinalizer } from "../resource/metadata-edits.ts";
import type { KubeObject } from "../resource/kind.ts";

/** The objects that left the watch with our finalizer on and no deletion begun. A namesake waits for each. */
export class Vanished implements ControllerHooks {
  readonly #loop: Loop;
  readonly #objects = new Map<string, KubeObject>();
  /** Those that were handed out to be finalized. */
  readonly #taken = new WeakSet<KubeObject>();

  constructor(loop: Loop) {
    this.#loop = loop;
  }

  left(object: KubeObject, { key, source }: Change<Write>): void {
    const { metadata } = object;
    if (
      source !== "watch" ||
      metadata.deletionTimestamp ||
      !hasFinalizer(object, this.#loop.host.identity.finalizer)
    )
      return;
    this.#objects.set(key, {
      ...object,
      metadata: { ...metadata, deletionTimestamp: new Date().toISOString() },
    });
    this.#loop.queue.add(key, { type: "deleting" });
  }

  forgot(key: string): void {
    if (this.#objects.has(key)) this.#loop.queue.add(key, { type: "deleting" });
  }

  /** Queues all again, since a turn that comes while the replica does not lead is dropped. */
  beginning(): void {
    for (const key of this.#objects.keys()) this.#loop.queue.add(key, { type: "deleting" });
  }

  intercept(job: Job): boolean {
    if (!this.#objects.has(job.key)) return false;
    this.#finalize(job).catch(() => endJob(job, "failed"));
    return true;
  }

  /** The operator stops, and takes the last trace of these objects with it. */
  stopped(): void {
    for (const object of this.#objects.values()) {
      if (this.#taken.has(object)) this.#giveUp(object, "the operator stops");
    }
  }

  async #finalize(job: Job): Promise<void> {
    const taken = await this.#take(job);
    if (!taken || !this.#loop.isRunning) return endJob(job, taken ? "failed" : "over");
    const { object } = taken;
    const state = { uid: object.metadata.uid, runs: 1, forgotten: true, isGone: true };
    this.#loop.start(taken.job, { object, handler: "finalize" }, state);
  }

  // The object to finalize, and a job that is repeated until that succeeds. Nothing, if that must not be done.
  async #take(job: Job): Promise<{ object: KubeObject; job: Job } | undefined> {
    const { cluster, definition, identity, events } = this.#loop.host;
    const object = this.#objects.get(job.key);
    const { namespace, name } = parseKey(job.key);
    // To a watch with a selector, an object that stops matching looks deleted.
    const live = await cluster.reader.get(definition.kind, name, { namespace });
    const release = (): void => {
      this.#objects.delete(job.key);
      // Its runs came after its end was told, and have made it known again.
      if (object && this.#taken.has(object)) {
        const ref = { ...refOf(object), uid: object.metadata.uid };
        events.emit({ type: "object", state: "gone", controller: definition.name, object: ref });
      }
      if (live || job.causes.some(({ type }) => type !== "deleting" && type !== "retry")) {
        this.#loop.queue.add(job.key, {
          type: live?.metadata.uid === object?.metadata.uid ? "deselected" : "created",
        });
      }
    };
    if (!object || live?.metadata.uid === object.metadata.uid) return void release();
    // Nothing is left that could be resumed.
    if (pauseOf(object) !== undefined) {
      this.#giveUp(object, "it was paused");
      return void release();
    }
    // Another replica has run the namesake. What `finalize` would remove by name is now that one's.
    if (definition.handlers.finalize && hasFinalizer(live, identity.finalizer)) {
      this.#giveUp(object, "another of its name is already in use");
      return void release();
    }
    this.#taken.add(object);
    const finish: Job["finish"] = (ending) => {
      if (ending.type === "over") release();
      // No change can wake an object that is gone, so a wait is polled.
      return job.finish(ending.type === "done" && ending.timer === undefined ? { type: "failed" } : ending);
    };
    return { object, job: { ...job, finish } };
  }

  #giveUp(object: KubeObject, why: string): void {
    const named = `${describeObject(refOf(object))} (uid ${object.metadata.uid})`;
    this.#loop.host.events
      .log()
      .warn(`${named} was deleted without being finalized, and ${why}. Clean up after it by hand.`);
  }
}
