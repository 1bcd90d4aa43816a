// The API server decides whether an object has finalizers before it deletes it, and does not look again. So a
// deletion that is under way while our finalizer goes on takes the object at once, after a reconcile has begun.
// Nothing in the cluster remembers it then, and only this process can still clean up.
import { describeObject } from "@trimtab/protocol/record";
import { parseKey } from "../cache/key.ts";
import { Client } from "../client/client.ts";
import type { Job, Queue } from "../queue/queue.ts";
import { holds } from "../resource/finalizer.ts";
import type { KubeObject } from "../resource/object.ts";
import type { Environment } from "./environment.ts";
import { refOf } from "./triggers.ts";

/** The objects that left the watch with our finalizer on and no deletion begun. A namesake waits for each. */
export class Vanished {
  readonly #env: Environment;
  readonly #queue: Queue;
  readonly #objects = new Map<string, KubeObject>();
  /** Those that were handed out to be finalized. */
  readonly #taken = new WeakSet<KubeObject>();

  constructor(env: Environment, queue: Queue) {
    this.#env = env;
    this.#queue = queue;
  }

  has(key: string): boolean {
    return this.#objects.has(key);
  }

  add(key: string, object: KubeObject): void {
    this.#objects.set(key, {
      ...object,
      metadata: { ...object.metadata, deletionTimestamp: new Date().toISOString() },
    });
    this.#queue.add(key, { type: "deleting" });
  }

  /** Queues all again, since a turn that comes while the replica does not lead is dropped. */
  requeue(): void {
    for (const key of this.#objects.keys()) this.#queue.add(key, { type: "deleting" });
  }

  /** The operator stops, and takes the last trace of these objects with it. */
  close(): void {
    for (const object of this.#objects.values()) {
      if (this.#taken.has(object)) this.#giveUp(object, "the operator stops");
    }
  }

  /** The object to finalize, and a job that is repeated until that succeeds. Nothing, if that must not be done. */
  async take(job: Job): Promise<{ object: KubeObject; job: Job } | undefined> {
    const { channel, definition, identity, events, closing: signal } = this.#env;
    const object = this.#objects.get(job.key);
    const { namespace, name } = parseKey(job.key);
    // To a watch with a selector, an object that stops matching looks deleted.
    const live = await new Client(channel).get(definition.kind, name, { namespace, signal });
    const release = (): void => {
      this.#objects.delete(job.key);
      // Its runs came after its end was told, and have made it known again.
      if (object && this.#taken.has(object)) {
        const ref = { ...refOf(object), uid: object.metadata.uid };
        events.emit({ type: "object", state: "gone", controller: definition.name, object: ref });
      }
      if (live || job.causes.some(({ type }) => type !== "deleting" && type !== "retry")) {
        this.#queue.add(job.key, {
          type: live?.metadata.uid === object?.metadata.uid ? "deselected" : "created",
        });
      }
    };
    if (!object || live?.metadata.uid === object.metadata.uid) return void release();
    // Another leader or shard has run the namesake. What `finalize` would remove by name is now that one's.
    if (definition.handlers.finalize && holds(live, identity.finalizer)) {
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
    this.#env.events
      .log()
      .warn(`${named} was deleted without being finalized, and ${why}. Clean up after it by hand.`);
  }
}
