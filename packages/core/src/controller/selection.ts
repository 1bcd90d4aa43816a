// Which objects are a controller's, and which handler each is due for.
import { EVERYWHERE, keyOf, parseKey } from "../cache/key.ts";
import type { View } from "../cache/view.ts";
import { awaitsFinalize } from "../children/owner-finalizer.ts";
import { formatFields, labelMatcher, narrowed } from "../client/selector.ts";
import { hasChildren } from "../definition/definition.ts";
import { hasFinalizer } from "../resource/metadata-edits.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { ControllerHost } from "../run/host.ts";
import type { Due } from "../run/parts.ts";

/** A controller's objects. */
export class Selection {
  /** The objects that match the selector. */
  readonly matching: View;
  /**
   * Every object of the kind in this partition, for a controller that has a selector and may leave a finalizer: an object
   * that has stopped matching must still be let go when it is deleted.
   */
  readonly all: View | undefined;
  readonly #host: ControllerHost;

  constructor(host: ControllerHost) {
    const { kind, selector, handlers } = host.definition;
    const cache = host.cluster.cache.of(kind);
    const within = host.identity.partition?.selector;
    this.#host = host;
    this.matching = cache.selected(narrowed(selector ?? {}, within));
    if (!selector || (!handlers.finalize && !hasChildren(host.definition))) return;
    this.all = within === undefined ? cache.everything() : cache.labelled({ labels: within });
  }

  /** Whether an object no longer matches, but is to be finalized. */
  isDeselected(key: string): boolean {
    return !this.matching.get(key) && this.#needsFinalizing(this.all?.get(key));
  }

  /** The object if it matches, or some of its metadata if it is deselected. */
  get(key: string): KubeObject | undefined {
    return this.matching.get(key) ?? (this.isDeselected(key) ? this.all?.get(key) : undefined);
  }

  /** The keys of all that `get` gives. */
  keys(): string[] {
    return [...this.matching.inNamespace(EVERYWHERE).map(keyOf), ...this.deselectedKeys()];
  }

  deselectedKeys(): string[] {
    return (this.all?.inNamespace(EVERYWHERE) ?? []).map(keyOf).filter((key) => this.isDeselected(key));
  }

  /** What is to be done for a matching object, if anything. */
  due(key: string): Due | undefined {
    const object = this.matching.get(key);
    if (!object) return undefined;
    if (!object.metadata.deletionTimestamp) return { object, handler: "reconcile" };
    return awaitsFinalize(object, this.#host) ? { object, handler: "finalize" } : undefined;
  }

  /** The same for a deselected one. The server is asked, since two watches may disagree and finalizing destroys. */
  async dueAsDeselected(key: string): Promise<Due | undefined> {
    const { cluster, definition, identity } = this.#host;
    const { kind, selector } = definition;
    const { namespace, name } = parseKey(key);
    const object = await cluster.reader.get(kind, name, { namespace });
    if (!object || !this.#needsFinalizing(object)) return undefined;
    if (!labelMatcher(identity.partition?.selector)(object.metadata.labels)) return undefined;
    if (!object.metadata.deletionTimestamp) {
      const fields = [formatFields(selector?.fields ?? {}), formatFields({ "metadata.name": name })].filter(
        Boolean,
      );
      const matches = await cluster.reader.list(kind, {
        namespace,
        labels: selector?.labels,
        fields: fields.join(),
      });
      if (matches.length > 0) return undefined;
    }
    return { object, handler: "finalize" };
  }

  // One that has only a finalizer of `takeOver` and does not match is still the earlier operator's.
  #needsFinalizing(object: KubeObject | undefined): boolean {
    const { identity, definition } = this.#host;
    return (
      hasFinalizer(object, identity.finalizer) &&
      (definition.finalizeDeselected || Boolean(object?.metadata.deletionTimestamp))
    );
  }
}
