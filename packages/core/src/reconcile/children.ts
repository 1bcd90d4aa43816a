// An object's children: which this run has applied, and the removal of the others.
import { keyFor, keyOf, kindId } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { Contention, isConflict } from "../client/contention.ts";
import { ApiError } from "../client/errors.ts";
import { labelMatcher } from "../client/selector.ts";
import { setAt, valueAt } from "../json/path.ts";
import { ConfigMap, Secret } from "../kinds/core.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import { applyAll, type Step } from "./apply-all.ts";
import { applyChild, type ApplyHost } from "./apply.ts";
import type { ApplyOptions, InNamespace, PruneOptions } from "./context.ts";
import { declareChild, invalidChild, seal, type Declaration } from "./declaration.ts";
import type { DesiredObject, DesiredState } from "./desired-state.ts";
import { OWNER_UID_LABEL } from "./identity.ts";
import { checkDeclared, namespaceFor } from "./lookup.ts";
import { checkOptionNames } from "./option-names.ts";
import { byOwner, canReference, isChildOf, isKept } from "./ownership.ts";
import { Pending } from "./pending.ts";
import { configOf, digestOf } from "./roll.ts";

/** The children of one run's object. */
export class Children {
  readonly #host: ApplyHost;
  readonly #applied = new Set<string>();
  readonly #applying = new Pending();
  /** The applies that a workload's digest waits for. */
  #configuring: Pending | undefined;

  constructor(host: ApplyHost) {
    this.#host = host;
  }

  /** The child counts as applied from this call on, so that a failed apply is not followed by a prune. */
  async apply(kind: Kind, body: KubeBody, options: ApplyOptions = {}): Promise<KubeObject> {
    this.#count(kind, body);
    const { scope, subject } = this.#host;
    return this.#applying.include(this.#send(declareChild(scope, subject.latest, { kind, body, options })));
  }

  async applyAll(
    model: DesiredState,
    policy?: (object: DesiredObject) => ApplyOptions | undefined,
  ): Promise<KubeObject[]> {
    const { scope, subject } = this.#host;
    if (!model?.objects)
      throw new TypeError('ctx.applyAll takes what buildModel from "trimtab/model" gives.');
    for (const { kind, body } of model.objects) this.#count(kind, body);
    const steps = model.objects
      .filter(({ kind }) => !scope.isAbsent(kind))
      .map((desired): Step => {
        const { kind, body } = desired;
        const child = declareChild(scope, subject.latest, { kind, body, options: policy?.(desired) ?? {} });
        return { desired, child, rehearse: () => this.#send(child, true), apply: () => this.#send(child) };
      });
    return this.#applying.include(applyAll(steps));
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
    const client = scope.clientFor(scope.origin("prune"));
    await this.#applying.settled();
    for (const kind of options.kinds ?? scope.env.definition.owns) {
      // The run left these out because it could not apply them. The kind's return runs it again.
      if (scope.foundAbsent(kind)) continue;
      const isUnwanted = (child: KubeObject): boolean =>
        !isKept(child) &&
        matches(child.metadata.labels) &&
        !this.#applied.has(`${kindId(kind)} ${keyOf(child)}`);
      for (const child of this.list(kind)) await this.#remove(client, kind, child, isUnwanted);
    }
  }

  async delete(kind: Kind, name: string, options: InNamespace = {}): Promise<boolean> {
    const { scope } = this.#host;
    checkDeclared(scope, kind, "owns");
    const client = scope.clientFor(scope.origin("delete"));
    await this.#applying.settled();
    const namespace = namespaceFor(scope, kind, options.namespace);
    const key = keyFor(namespace, name);
    const view = scope.env.cache.of(kind).children();
    await view.loaded(namespace ?? EVERYWHERE, scope.signal);
    await this.#remove(client, kind, view.get(key), () => true);
    const left = view.get(key);
    return !left || !this.#isOurs(left);
  }

  /** Deletes the children that the garbage collector does not know of, before their owner goes. */
  async removeUnreferenced(): Promise<void> {
    const { scope } = this.#host;
    const client = scope.clientFor({ call: "finalizer" }, "closing");
    const isUnreferenced = (child: KubeObject): boolean =>
      !isKept(child) && !canReference(this.#host.subject.latest, child.metadata.namespace);
    for (const kind of scope.env.definition.owns) {
      const cache = scope.env.cache.of(kind);
      const isBehind = cache.namespaces.some(
        (namespace) => cache.children().stateOf(namespace) === "loading",
      );
      const children = scope.memory.unsure || isBehind ? await this.#listLive(client, kind) : this.list(kind);
      for (const child of children) await this.#remove(client, kind, child, isUnreferenced);
    }
  }

  #count(kind: Kind, body: KubeBody): void {
    checkDeclared(this.#host.scope, kind, "owns");
    const { name = "", namespace } = body?.metadata ?? {};
    this.#applied.add(`${kindId(kind)} ${keyFor(namespaceFor(this.#host.scope, kind, namespace), name)}`);
  }

  async #send(child: Declaration, dryRun = false): Promise<KubeObject> {
    if (child.options.roll) await this.#addDigest(child, dryRun);
    seal(child);
    const sent = applyChild(this.#host, child, dryRun);
    return child.options.roll ? sent : (this.#configuring ??= new Pending()).include(sent);
  }

  async #addDigest({ kind, key, namespace, body }: Declaration, dryRun: boolean): Promise<void> {
    const { scope, lookup } = this.#host;
    const config = configOf(body);
    if (!config) throw invalidChild(`This ${kind.kind} has no pod template, so it cannot roll.`);
    // The configuration of a model is not applied yet, and no digest is a reason to refuse a workload.
    if (dryRun)
      return setAt(body, config.path, valueAt(scope.env.cache.of(kind).children().get(key), config.path));
    // Applies that were begun beside this one, as by Promise.all, go first.
    await Promise.resolve();
    await this.#configuring?.settled();
    const read = config.uses.map(async (use) => {
      const source = use.kind === "Secret" ? Secret : ConfigMap;
      scope.relyOn(source, keyFor(namespace, use.name));
      return { ...use, object: await lookup.get(source, use.name, { namespace }) };
    });
    setAt(body, config.path, digestOf(await Promise.all(read)));
  }

  async #listLive(client: Client, kind: Kind): Promise<KubeObject[]> {
    const { env, memory } = this.#host.scope;
    const cache = env.cache.of(kind);
    const lists = cache.namespaces.map(async (namespace) => {
      try {
        return await client.list(kind, {
          ...(namespace === EVERYWHERE ? { allNamespaces: true } : { namespace }),
          labels: { [OWNER_UID_LABEL]: memory.uid },
        });
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        // Anyone can label a namespace, so one that has never let us in must hold up no deletion elsewhere.
        const isClosed = error.code === 403 && cache.children().stateOf(namespace) === "loading";
        if (error.kindMissing || isClosed) return [];
        throw error;
      }
    });
    return (await Promise.all(lists)).flat();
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
