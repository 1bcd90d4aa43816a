// Which objects are a controller's, and which handler each is due for.
import { parseKey } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import { Client } from "../client/client.ts";
import { formatFields, labelMatcher } from "../client/selector.ts";
import type { KubeObject } from "../resource/object.ts";
import { holds } from "../resource/finalizer.ts";
import type { Environment } from "./environment.ts";
import { awaitsFinalize } from "./owner-finalizer.ts";
import { inShard } from "./shard.ts";

/** An object, and the handler that it needs. */
export interface Due {
  readonly object: KubeObject;
  readonly handler: "reconcile" | "finalize";
}

/** A controller's objects. */
export class Selection {
  /** The objects that match the selector. */
  readonly matching: View;
  /**
   * Every object of the kind in this shard, for a controller that has a selector and may leave a finalizer: an object
   * that has stopped matching must still be let go when it is deleted.
   */
  readonly all: View | undefined;
  readonly #env: Environment;

  constructor(env: Environment) {
    const { kind, selector, handlers, owns } = env.definition;
    const cache = env.cache.of(kind);
    this.#env = env;
    this.matching = cache.selected(inShard(selector ?? {}, env.shard));
    if (!selector || (!handlers.finalize && owns.length === 0)) return;
    this.all = env.shard === undefined ? cache.everything() : cache.labelled(inShard({}, env.shard));
  }

  /** Whether an object no longer matches, but is to be finalized. */
  isStray(key: string): boolean {
    return !this.matching.get(key) && this.#needsFinalizing(this.all?.get(key));
  }

  /** What is to be done for a matching object, if anything. */
  due(key: string): Due | undefined {
    const object = this.matching.get(key);
    if (!object) return undefined;
    if (!object.metadata.deletionTimestamp) return { object, handler: "reconcile" };
    return awaitsFinalize(object, this.#env) ? { object, handler: "finalize" } : undefined;
  }

  /** The same for a stray. The server is asked, since two watches may disagree and finalizing destroys. */
  async dueAsStray(key: string): Promise<Due | undefined> {
    const { channel, definition, shard, closing: signal } = this.#env;
    const { kind, selector } = definition;
    const { namespace, name } = parseKey(key);
    const client = new Client(channel);
    const object = await client.get(kind, name, { namespace, signal });
    if (!object || !this.#needsFinalizing(object)) return undefined;
    if (!labelMatcher(inShard({}, shard).labels)(object.metadata.labels)) return undefined;
    if (!object.metadata.deletionTimestamp) {
      const fields = [formatFields(selector?.fields ?? {}), formatFields({ "metadata.name": name })].filter(
        Boolean,
      );
      const matches = await client.list(kind, {
        namespace,
        labels: selector?.labels,
        fields: fields.join(),
        signal,
      });
      if (matches.length > 0) return undefined;
    }
    return { object, handler: "finalize" };
  }

  // One that has only a finalizer of `takeOver` and does not match is still the earlier operator's.
  #needsFinalizing(object: KubeObject | undefined): boolean {
    const { identity, definition } = this.#env;
    return (
      holds(object, identity.finalizer) &&
      (definition.finalizeDeselected || Boolean(object?.metadata.deletionTimestamp))
    );
  }
}
