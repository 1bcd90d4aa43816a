// Objects in a namespace that has just joined, which cannot run before its watches are in step.
import type { Cause } from "@trimtab/protocol/record";
import { parseKey } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import { mergeCause } from "../queue/cause.ts";
import type { Job, Queue } from "../queue/queue.ts";

/** The causes of one controller's objects that came too early. */
export class Parking {
  readonly #queue: Queue;
  /** By namespace and key. */
  readonly #parked = new Map<string, Map<string, Cause[]>>();

  constructor(queue: Queue) {
    this.#queue = queue;
  }

  park({ key, causes }: Job, namespace: string): void {
    const parked = this.#parked.get(namespace) ?? new Map<string, Cause[]>();
    const merged = parked.get(key) ?? [];
    for (const cause of causes) mergeCause(merged, cause);
    this.#parked.set(namespace, parked.set(key, merged));
  }

  /** Queues the objects of each namespace that is ready for them. */
  release(canRunIn: (namespace: string) => boolean): void {
    for (const [namespace, parked] of this.#parked) {
      if (!canRunIn(namespace)) continue;
      this.#parked.delete(namespace);
      for (const [key, causes] of parked) for (const cause of causes) this.#queue.add(key, cause);
    }
  }

  forget(key: string): void {
    const { namespace = EVERYWHERE } = parseKey(key);
    const parked = this.#parked.get(namespace);
    if (parked?.delete(key) && parked.size === 0) this.#parked.delete(namespace);
  }
}
