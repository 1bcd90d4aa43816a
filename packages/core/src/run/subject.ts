// The object that is being reconciled, and the runtime's writes to it.
import { isLater, keyOf } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import type { Phase } from "../children/owner-run.ts";
import { editGuarded } from "../client/guarded-edit.ts";
import { Interruption } from "../definition/outcome.ts";
import type { Edit } from "../json/diff.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { RunAccess } from "./clients.ts";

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
  readonly #run: RunAccess;
  readonly #view: View;
  readonly #key: string;
  #object: KubeObject;

  constructor(run: RunAccess, view: View, object: KubeObject) {
    this.#run = run;
    this.#view = view;
    this.#key = keyOf(object);
    this.#object = object;
  }

  /** The latest version known, from the cache or from an answer. */
  get latest(): KubeObject {
    this.#take(this.#view.get(this.#key));
    return this.#object;
  }

  /** Reads the object from the server. Throws `gone()` if it is not there, or is a namesake. */
  async refresh(): Promise<KubeObject> {
    const fresh = await this.#run.clients.running.get(this.#view.kind, this.#object.metadata.name);
    if (fresh?.metadata.uid !== this.#object.metadata.uid) throw gone();
    this.#take(fresh);
    return this.#object;
  }

  /** Sends the edits that `plan` gives for the latest version, planning anew after each lost race. */
  async edit(phase: Phase, plan: (object: KubeObject) => Edit[], subresource?: "status"): Promise<void> {
    const { clients, observer, signal, cluster } = this.#run;
    const origin = observer.origin(subresource ?? "finalizer");
    const { kind } = this.#view;
    const { name, namespace } = this.#object.metadata;
    const start = this.latest;
    const edited = await editGuarded(start, {
      plan,
      send: (patch) =>
        clients[phase].patch(kind, name, patch, { type: "json", subresource, "~origin": origin }),
      reread: () => clients[phase].get(kind, name, { "~origin": origin }),
      signal: phase === "running" ? signal : cluster.closing,
    });
    if (!edited) throw gone();
    if (edited === start && subresource)
      observer.skipped(origin, "patch", { kind, namespace, name, subresource });
    this.#take(edited);
  }

  #take(object: KubeObject | undefined): void {
    const { uid, resourceVersion } = this.#object.metadata;
    if (object?.metadata.uid === uid && isLater(object.metadata.resourceVersion, resourceVersion))
      this.#object = object;
  }
}
