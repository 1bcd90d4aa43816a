// What a run relies on beside the objects that it reads, and what it has found in its way. These decide whether
// the run may delete, whether it ends by waiting, and what runs the object again.
import type { Cache } from "../cache/cache.ts";
import { keyFor, kindId, placeOf } from "../cache/key.ts";
import { ApiError, isConflict } from "../client/errors.ts";
import type { ApiRequest } from "../client/request.ts";
import { Interruption } from "../definition/outcome.ts";
import type { Kind } from "../resource/kind.ts";
import type { ControllerHost } from "./host.ts";
import type { ReconcileState } from "./state.ts";

/** The dependencies of one run. */
export class Dependencies {
  /** The last request that lost a race. */
  conflicted: ApiRequest | undefined;
  /** Whether the run changed something after it had relied on it. */
  outdated = false;
  /** Why a read could not be answered. From then on the run deletes nothing, and ends by waiting. */
  unanswered: Interruption | undefined;
  /** What keeps a child from working, though it is as declared. The run ends by waiting for that. */
  obstruction: Interruption | undefined;
  readonly #optional: ReadonlySet<string>;
  readonly #cache: Cache;
  readonly #state: ReconcileState;
  readonly #home: string | undefined;
  #reliedOn: Set<string> | undefined;
  #foundAbsent: Set<string> | undefined;

  constructor({ definition, cluster }: ControllerHost, state: ReconcileState, home: string | undefined) {
    this.#optional = definition.optional;
    this.#cache = cluster.cache;
    this.#state = state;
    this.#home = home;
    state.topics = undefined;
  }

  /** Whether a kind is optional and not served. When that changes, the object runs again. */
  isAbsent(kind: Kind): boolean {
    if (!this.#optional.has(kindId(kind))) return false;
    this.#follow(kindId(kind));
    const absent = this.#cache.of(kind).served === false;
    if (absent) (this.#foundAbsent ??= new Set()).add(kindId(kind));
    return absent;
  }

  /** Whether this run has at some point been told that a kind is not served. */
  foundAbsent(kind: Kind): boolean {
    return this.#foundAbsent?.has(kindId(kind)) ?? false;
  }

  /** A read found its kind not served. That counts as finding nothing only for an optional kind. Others throw. */
  foundUnserved(kind: Kind): void {
    if (this.#optional.has(kindId(kind))) return;
    this.#follow(kindId(kind));
    const message = `The cluster does not serve ${kind.kind} (${kind.apiVersion}), so it cannot be read. Install its CRD`;
    throw (this.unanswered ??= new Interruption("waiting", "KindNotServed", `${message}, with that version`));
  }

  /** Has the object run again when the operator begins or ceases to work in a namespace, or in any. */
  onNamespace(namespace: string | undefined): void {
    if (this.#cache.followsNamespaces && namespace !== undefined && namespace !== this.#home)
      this.#follow(namespace);
  }

  /** If the run goes on to write this object, it is `outdated`: its own writes would not run it again. */
  onObject(kind: Kind, key: string): void {
    (this.#reliedOn ??= new Set()).add(placeOf(kind, key));
  }

  /** What to throw to have the whole run repeated at once. */
  repeat(reason: string, message: string): Interruption {
    this.outdated = true;
    return new Interruption("waiting", reason, message);
  }

  wrote({ kind, namespace, name = "" }: ApiRequest): void {
    if (this.#reliedOn?.has(placeOf(kind, keyFor(namespace, name)))) this.outdated = true;
  }

  failedToWrite(request: ApiRequest, error: unknown): void {
    if (!(error instanceof ApiError) || error.transient) this.#state.unsure = true;
    if (isConflict(error)) this.conflicted = request;
  }

  #follow(topic: string): void {
    (this.#state.topics ??= new Set()).add(topic);
  }
}
