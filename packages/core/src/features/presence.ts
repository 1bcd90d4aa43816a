// Tells plugins which objects are a controller's. That follows the watches and not the runs, since an object may never
// run, and may exist long after its last run.
import type { Deletion } from "@trimtab/protocol/record";
import { EVERYWHERE } from "../cache/key.ts";
import type { ControllerHooks } from "../controller/hooks.ts";
import type { Loop } from "../controller/loop.ts";
import { equal } from "../json/value.ts";
import type { Job } from "../queue/queue.ts";
import type { ObjectMeta } from "../resource/kind.ts";
import type { Leadership } from "./leadership.ts";

/** What was last told of an object. */
interface Told {
  readonly uid: string;
  deleting: Deletion | undefined;
}

/** Tells `seen`, `deleting` and `gone`, unless the replica stands by. */
export class Presence implements ControllerHooks {
  readonly #loop: Loop;
  readonly #leadership: Leadership | undefined;
  readonly #told = new Map<string, Told>();
  #isStopping = false;

  constructor(loop: Loop, leadership: Leadership | undefined) {
    const { matching, all } = loop.selection;
    this.#loop = loop;
    this.#leadership = leadership;
    for (const view of [matching, all]) view?.onNamespace(EVERYWHERE, ({ key }) => this.#update(key));
  }

  /** A standby's cache is all but current, and the lists that follow an election correct the rest. */
  elected(): void {
    this.#told.clear();
    for (const key of this.#loop.selection.keys()) this.#update(key);
  }

  stopping(): void {
    this.#isStopping = true;
  }

  /** The answer to a request can show an object before the watch does, and its run must not be told first. */
  intercept({ key }: Job): boolean {
    if (this.#loop.selection.get(key)) this.#update(key);
    return false;
  }

  #update(key: string): void {
    if (this.#isStopping || this.#leadership?.leads === false) return;
    const metadata = this.#loop.selection.get(key)?.metadata;
    let told = this.#told.get(key);
    if (told && told.uid !== metadata?.uid) {
      this.#told.delete(key);
      this.#tell(key, told.uid, "gone");
      told = undefined;
    }
    if (!metadata) return;
    if (!told) {
      this.#told.set(key, (told = { uid: metadata.uid, deleting: undefined }));
      this.#tell(key, told.uid, "seen");
    }
    const deleting = deletionOf(metadata);
    if (!deleting || equal(deleting, told.deleting)) return;
    told.deleting = deleting;
    this.#tell(key, told.uid, "deleting", deleting);
  }

  #tell(key: string, uid: string, state: "seen" | "deleting" | "gone", deleting?: Deletion): void {
    const { events } = this.#loop.host;
    if (events.heard)
      events.emit({
        type: "object",
        state,
        ...this.#loop.subjectOf(key, uid),
        ...(deleting && { deleting }),
      });
  }
}

function deletionOf({ deletionTimestamp, finalizers }: ObjectMeta): Deletion | undefined {
  if (!deletionTimestamp) return undefined;
  return { since: Date.parse(deletionTimestamp), finalizers: [...(finalizers ?? [])] };
}
