// Calls the functions by which a user steers the routing: `triggers`, and the `when` and `map` of a watch.
import { keyFor } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import type { Write } from "../cache/write.ts";
import type { UpdateFilter, Watch } from "../definition/watch.ts";
import { describeError } from "../events/serialize.ts";
import { callAs, loggedSuspect } from "../events/suspects.ts";
import { clone } from "../json/value.ts";
import { learnSecrets } from "../record/secrets.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { ControllerHost } from "../run/host.ts";

// A broken filter fails for every change of its kind.
const COMPLAINT_INTERVAL = 60_000;

/** One controller's calls of such functions. */
export class Filters {
  readonly #host: ControllerHost;
  /** When each was last logged as failing. */
  readonly #complaints = new Map<string, number>();

  constructor(host: ControllerHost) {
    this.#host = host;
  }

  /** Whether a change matters, if the filter says. A relist may stand for many steps, so none is asked about it. */
  ask(
    filter: UpdateFilter<KubeObject> | undefined,
    kind: Kind,
    change: Change<Write>,
    name: string,
  ): boolean | undefined {
    const { previous, current, source } = change;
    if (!filter || source !== "watch" || !current || previous?.metadata.uid !== current.metadata.uid)
      return undefined;
    return this.#guarded(name, kind, change, () => filter(clone(previous), clone(current)));
  }

  /** The keys that a watch maps one side of a change to. `undefined` stands for all objects. */
  map(watch: Watch, change: Change<Write>, object: KubeObject): string[] | undefined {
    return this.#guarded(`map of ${watch.kind.kind}`, watch.kind, change, () => this.#map(watch, object));
  }

  #map(watch: Watch, object: KubeObject): string[] | undefined {
    const targets = watch.map(clone(object));
    if (targets === "all") return undefined;
    if (typeof targets === "string" || !(Symbol.iterator in Object(targets))) {
      throw new TypeError('It must return a list of names, or "all", and cannot be async');
    }
    return [...targets].map((target) => {
      const { name, namespace = object.metadata.namespace } =
        typeof target === "string" ? { name: target } : target;
      if (this.#host.definition.kind.scope === "Cluster") return name;
      if (!namespace)
        throw new TypeError(`A ${object.kind} has no namespace to lend, so return { name, namespace }`);
      return keyFor(namespace, name);
    });
  }

  // A mistake in the user's function must neither break the watch nor lose the change.
  #guarded<T>(name: string, kind: Kind, change: Change<Write>, call: () => T): T | undefined {
    const { events, definition, clock } = this.#host;
    // An error may quote an object that no run has read.
    const redactor = (): Redactor => {
      const own = events.redactor.forObject((change.current ?? change.previous)?.metadata.namespace);
      for (const object of [change.previous, change.current]) learnSecrets(own, kind, object);
      return own;
    };
    const what = `${definition.name} controller's ${name}`;
    try {
      return callAs(() => loggedSuspect(`the ${what}`, events, redactor), call);
    } catch (error) {
      if (clock.now() - (this.#complaints.get(name) ?? -Infinity) < COMPLAINT_INTERVAL) return undefined;
      this.#complaints.set(name, clock.now());
      const told = describeError(error, redactor());
      events.log().error(`The ${what} failed, so it was passed over: ${told.message}`, { error: told });
      return undefined;
    }
  }
}
