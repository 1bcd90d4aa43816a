// An object's children: which this run has applied, and the removal of the others.
import { keyFor, keyOf, kindId } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { Contention, isConflict } from "../client/contention.ts";
import { ApiError } from "../client/errors.ts";
import { labelMatcher } from "../client/selector.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import { applyChild, declareChild, type ApplyHost } from "./apply.ts";
import type { ApplyOptions, InNamespace, PruneOptions } from "./context.ts";
import { OWNER_UID_LABEL } from "./identity.ts";
import { checkDeclared, namespaceFor } from "./lookup.ts";
import { checkOptionNames } from "./option-names.ts";
import { byOwner, canReference, isChildOf, isKept } from "./ownership.ts";
import { Pending } from "./pending.ts";

/** The children of one run's object. */
export class Children {
  readonly #host: ApplyHost;
  readonly #applied = new Set<string>();
  readonly #applying = new Pending();

  constructor(host: ApplyHost) {
    this.#host = host;
  }

  /** The child counts as applied from this call on, so that a failed apply is not followed by a prune. */
  async apply(kind: Kind, body: KubeBody, options: ApplyOptions = {}): Promise<KubeObject> {
    checkDeclared(this.#host.scope, kind, "owns");
    const { name = "", namespace } = body?.metadata ?? {};
    this.#applied.add(`${kindId(kind)} ${keyFor(namespaceFor(this.#host.scope, kind, namespace), name)}`);
    return this.#applying.include(applyChild(this.#host, declareChild(this.#host, kind, body, options)));
  }

  /** The cache's own objects, sorted by namespace and name. */
  list(kind: Kind): KubeObject[] {
    const { scope } = this.#host;
    checkDeclared(scope, kind, "owns");
    const marked = scope.env.cache.of(kind).children().lookUp(byOwner, scope.memory.uid);
    return marked
      .filter((child) => this.#isOurs(child))
      .sort((left, right) => (keyOf(left) < keyOf(right) ? -1 : 1));
  }

  async prune(options: PruneOptions = {}): Promise<void> {
    const { scope } = this.#host;
    checkOptionNames(options, { kinds: true, labels: true }, "ctx.prune");
    const matches = labelMatcher(options.labels ?? {});
    await this.#applying.settled();
    for (const kind of options.kinds ?? scope.env.definition.owns) {
      const isUnwanted = (child: KubeObject): boolean =>
        !isKept(child) &&
        matches(child.metadata.labels) &&
        !this.#applied.has(`${kindId(kind)} ${keyOf(child)}`);
      for (const child of this.list(kind)) await this.#remove(scope.client, kind, child, isUnwanted);
    }
  }

  async delete(kind: Kind, name: string, options: InNamespace = {}): Promise<boolean> {
    const { scope } = this.#host;
    checkDeclared(scope, kind, "owns");
    await this.#applying.settled();
    const key = keyFor(namespaceFor(scope, kind, options.namespace), name);
    const view = scope.env.cache.of(kind).children();
    await this.#remove(scope.client, kind, view.get(key), () => true);
    const left = view.get(key);
    return !left || !this.#isOurs(left);
  }

  /** Deletes the children that the garbage collector does not know of, before their owner goes. */
  async removeUnreferenced(): Promise<void> {
    const { scope } = this.#host;
    const isUnreferenced = (child: KubeObject): boolean =>
      !isKept(child) && !canReference(this.#host.subject.latest, child.metadata.namespace);
    for (const kind of scope.env.definition.owns) {
      const children = scope.memory.unsure ? await this.#listLive(kind) : this.list(kind);
      for (const child of children) await this.#remove(scope.closingClient, kind, child, isUnreferenced);
    }
  }

  async #listLive(kind: Kind): Promise<KubeObject[]> {
    const { closingClient, env, memory } = this.#host.scope;
    const lists = env.cache.of(kind).namespaces.map((namespace) =>
      closingClient.list(kind, {
        ...(namespace === EVERYWHERE ? { allNamespaces: true } : { namespace }),
        labels: { [OWNER_UID_LABEL]: memory.uid },
      }),
    );
    try {
      return (await Promise.all(lists)).flat();
    } catch (error) {
      if (error instanceof ApiError && error.kindMissing) return [];
      throw error;
    }
  }

  // The cache may be behind, so only the very version that was judged is deleted.
  async #remove(
    client: Client,
    kind: Kind,
    cached: KubeObject | undefined,
    isUnwanted: (child: KubeObject) => boolean,
  ): Promise<void> {
    const contention = new Contention(this.#host.scope.env.closing);
    let child = cached;
    while (child && !child.metadata.deletionTimestamp && this.#isOurs(child) && isUnwanted(child)) {
      const { name, namespace, uid, resourceVersion } = child.metadata;
      try {
        await client.delete(kind, name, { namespace, preconditions: { uid, resourceVersion } });
        return;
      } catch (error) {
        if (!isConflict(error)) throw error;
        await contention.lost(error);
        child = await client.get(kind, name, { namespace });
      }
    }
  }

  #isOurs(child: KubeObject): boolean {
    return isChildOf(child, this.#host.subject.latest, this.#host.scope.env.identity);
  }
}
