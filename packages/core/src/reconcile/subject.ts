// Writes to the object that is being reconciled. Each is a JSON patch that tests the uid, the only
// precondition that `/status` honours apart from the resourceVersion, and tests just the fields that it
// depends on. So a namesake gets nothing, and others' edits of other fields cause no conflict at all.
import { isLater, keyOf } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import { ApiError } from "../client/errors.ts";
import { toJsonPatch, type Edit } from "../json/diff.ts";
import type { KubeObject } from "../resource/object.ts";
import { Contention } from "./contention.ts";
import { Interruption, isConflict, isFailedTest } from "./outcome.ts";
import type { Scope } from "./scope.ts";

/** Whether a write is made while the handler runs, or by the runtime after it. */
export type Phase = "running" | "closing";

// The patches are safe to repeat, so a reset or a lost reply need not cost the run.
const MOST_FAULTS = 2;

/** Ends a run whose object is no longer there. */
export function gone(): Interruption {
  return new Interruption("cancelled", "Gone", "The object was deleted during the run");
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
  async refresh(phase: Phase): Promise<KubeObject> {
    const client = phase === "running" ? this.#scope.client : this.#scope.closingClient;
    const fresh = await client.get(this.#view.kind, this.#object.metadata.name);
    if (fresh?.metadata.uid !== this.#object.metadata.uid) throw gone();
    this.#take(fresh);
    return this.#object;
  }

  /** Sends the edits that `plan` gives for the latest version, planning anew after each lost race. */
  async edit(phase: Phase, plan: (object: KubeObject) => Edit[], subresource?: "status"): Promise<void> {
    const scope = this.#scope;
    const client = phase === "running" ? scope.client : scope.closingClient;
    const contention = new Contention(phase === "running" ? scope.signal : scope.env.closing);
    const { kind } = this.#view;
    const { name, namespace, uid } = this.#object.metadata;

    for (let faults = 0; ;) {
      const base = this.latest;
      const edits = plan(base);
      if (edits.length === 0)
        return subresource && scope.skipped("patch", { kind, namespace, name, subresource });
      const patch = toJsonPatch([{ op: "test", path: ["metadata", "uid"], value: uid }, ...edits]);
      try {
        return this.#take(await client.patch(kind, name, patch, { type: "json", subresource }));
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        const raced = isConflict(error) || isFailedTest(error);
        if (!raced && error.reason !== "NotFound" && !(error.transient && ++faults <= MOST_FAULTS))
          throw error;
        await contention.lost(error);
        const unchanged =
          (await this.refresh(phase)).metadata.resourceVersion === base.metadata.resourceVersion;
        if (unchanged && !error.transient && !isConflict(error)) throw error;
      }
    }
  }

  #take(object: KubeObject | undefined): void {
    const { uid, resourceVersion } = this.#object.metadata;
    if (object?.metadata.uid === uid && isLater(object.metadata.resourceVersion, resourceVersion))
      this.#object = object;
  }
}
