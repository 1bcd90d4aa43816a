// A holder that was backed up before it had claims comes back with our finalizer, a new uid, and nothing that says
// which of the stale holds were its own. Only its first run can tell, so until then any of them may be.
import { EVERYWHERE } from "../../cache/key.ts";
import { Multimap } from "../../collections/multimap.ts";
import type { KubeObject } from "../../resource/kind.ts";

/** The objects that had our finalizer and no claims when they were first seen, and have not been reconciled since. */
export class Newcomers {
  /** Uids by namespace, and all of them under `EVERYWHERE`. */
  readonly #uids = new Multimap<string>();
  readonly #areNamespaced: boolean;

  constructor(areNamespaced: boolean) {
    this.#areNamespaced = areNamespaced;
  }

  has(uid: string): boolean {
    return this.#uids.get(EVERYWHERE).has(uid);
  }

  add({ metadata: { uid, namespace = EVERYWHERE } }: KubeObject): void {
    for (const each of [namespace, EVERYWHERE]) this.#uids.add(each, uid);
  }

  /** Says whether the object was one. */
  delete({ metadata: { uid, namespace = EVERYWHERE } }: KubeObject): boolean {
    if (!this.has(uid)) return false;
    for (const each of [namespace, EVERYWHERE]) this.#uids.delete(each, uid);
    return true;
  }

  /** One that may rely on a stale hold on this object. It is the last to come, which is likely the last to run. */
  lastNear(held: KubeObject, holders: ReadonlySet<string>): string | undefined {
    const namespace = this.#areNamespaced ? held.metadata.namespace : undefined;
    return [...this.#uids.get(namespace ?? EVERYWHERE)].findLast((uid) => !holders.has(uid));
  }
}
