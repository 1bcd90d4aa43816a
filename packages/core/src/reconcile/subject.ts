// The object that is being reconciled, and the runtime's writes to it.
import { isLater, keyOf } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import { editGuarded } from "../client/guarded-edit.ts";
import type { Edit } from "../json/diff.ts";
import type { KubeObject } from "../resource/object.ts";
import { Interruption } from "./outcome.ts";
import type { Phase, Scope } from "./scope.ts";

/** Ends a run whose object is no longer there. */
export function gone(): Interruption {
  return new Interruption(
    "cancelled",
    "Gone",
    "The object was deleted, or moved to another shard, during the run",
  );
}

/** The object of one run, as last seen. */
export class Subject {
  readonly #scope: Scope;
  readonly #view: View;
  #object: KubeObject;

  constructor(scope: Scope, view: View, object: KubeObject) {
    this.#scope = scope;
    this.#view = view;
    this.#object = object;
  }

  /** The latest version known, from the cache or from an answer. */
  get latest(): KubeObject {
    this.#take(this.#view.get(keyOf(this.#object)));
    return this.#object;
  }

  /** Reads the object from the server. Throws `gone()` if it is not there, or is a namesake. */
  async refresh(): Promise<KubeObject> {
    const fresh = await this.#scope.client.get(this.#view.kind, this.#object.metadata.name);
    if (fresh?.metadata.uid !== this.#object.metadata.uid) throw gone();
    this.#take(fresh);
    return this.#object;
  }

  /** Sends the edits that `plan` gives for the latest version, planning anew after each lost race. */
  async edit(phase: Phase, plan: (object: KubeObject) => Edit[], subresource?: "status"): Promise<void> {
    const scope = this.#scope;
    const origin = scope.origin(subresource ?? "finalizer");
    const client = scope.clientFor(origin, phase);
    const { kind } = this.#view;
    const { name, namespace } = this.#object.metadata;
    const start = this.latest;
    const edited = await editGuarded(start, {
      plan,
      send: (patch) => client.patch(kind, name, patch, { type: "json", subresource }),
      reread: () => client.get(kind, name),
      signal: phase === "running" ? scope.signal : scope.env.closing,
    });
    if (!edited) throw gone();
    if (edited === start && subresource)
      scope.skipped(origin, "patch", { kind, namespace, name, subresource });
    this.#take(edited);
  }

  #take(object: KubeObject | undefined): void {
    const { uid, resourceVersion } = this.#object.metadata;
    if (object?.metadata.uid === uid && isLater(object.metadata.resourceVersion, resourceVersion))
      this.#object = object;
  }
}
