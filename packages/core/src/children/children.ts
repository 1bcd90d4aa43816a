// An object's children, for one run: which it has applied, and the order in which applies go out.
import { keyFor, keyOf, placeOf } from "../cache/key.ts";
import { ApiError } from "../client/errors.ts";
import type { Origin } from "../client/request.ts";
import type { ApplyOptions, CreateOptions } from "../definition/context.ts";
import { checkDeclared, namespaceFor, takesAnyKind } from "../definition/declared.ts";
import type { DesiredObject, DesiredState } from "../definition/desired-state.ts";
import { invalidChild } from "../definition/outcome.ts";
import { setAt, valueAt } from "../json/value.ts";
import { ConfigMap, Secret } from "../kinds/core.ts";
import type { ChildAtHand } from "../record/record.ts";
import {
  type Kind,
  type KindName,
  type KubeBody,
  type KubeObject,
  qualifiedPlural,
} from "../resource/kind.ts";
import { Pending } from "../time/pending.ts";
import { applyAll, type Step } from "./apply-all.ts";
import { applyManifests } from "./apply-manifests.ts";
import { converge } from "./apply.ts";
import { cachedChildrenOf, childAt, claimantOf, ownedKindsOf } from "./cached.ts";
import { Creations } from "./creations.ts";
import { type Declaration, declareChild, seal } from "./declaration.ts";
import { convergeOnceJob, isOnceJob } from "./once-job.ts";
import { addOwnerFinalizer } from "./owner-finalizer.ts";
import type { OwnerRun } from "./owner-run.ts";
import { Removal } from "./removal.ts";
import { isUnreferenced } from "./rules/marks.ts";
import { claimOn, OURS_TO } from "./rules/ownership.ts";
import { configOf, digestOf, isLacking } from "./rules/roll.ts";
import { RunTimeKinds } from "./run-time-kinds.ts";
import { checkSuccessor, isStatefulSet, withFormerReplicas } from "./stateful-set.ts";
import { tidy } from "./tidy.ts";

type Policy = (object: DesiredObject) => ApplyOptions | undefined;

const isList: (value: unknown) => value is readonly unknown[] = Array.isArray;

/** The children of one run's object, in one cluster. */
export class Children {
  readonly removal: Removal;
  readonly kinds: RunTimeKinds;
  readonly creations: Creations;
  /** Whether an apply has failed, though the handler may have caught that. */
  hasFailed = false;
  readonly #run: OwnerRun;
  readonly #applied = new Set<string>();
  readonly #applying = new Pending();
  /** The applies that a workload's digest waits for. */
  #configuring: Pending | undefined;
  /** The keys that the handler knows of, for each kind that it has listed. */
  #listed: Map<string, Set<string>> | undefined;
  #hasUnreferenced = false;

  constructor(run: OwnerRun) {
    this.#run = run;
    this.kinds = new RunTimeKinds(run);
    this.removal = new Removal(run, this.kinds, { places: this.#applied, pending: this.#applying });
    this.creations = new Creations(run, this.kinds, (kind) => this.#listed?.get(qualifiedPlural(kind)));
  }

  /** The child counts as applied from this call on, so that a failed apply is not followed by a prune. */
  apply(kind: Kind, body: KubeBody, options: ApplyOptions = {}): Promise<KubeObject> {
    const run = this.#run;
    try {
      this.#count(kind, body);
      const child = declareChild(run, run.subject.latest, { kind, body, options });
      return this.#applying.include(this.#send(child));
    } catch (error) {
      this.hasFailed = true;
      // oxlint-disable-next-line typescript/no-unnecessary-type-assertion -- another rule wants an Error
      return Promise.reject(error as Error);
    }
  }

  /** If it fails before it knows all its objects, no prune may follow. */
  async applyAll(given: DesiredState | string | readonly unknown[], policy?: Policy): Promise<KubeObject[]> {
    if (typeof given !== "string" && !isList(given)) {
      if (given?.objects)
        return this.#applying.include(
          this.#applyModel(given.objects, policy).catch((error: unknown) => this.#fail(error)),
        );
      const error = new TypeError(
        'ctx.applyAll takes a list of manifests, YAML, or what buildModel from "trimtab/model" gives.',
      );
      return this.#vouching(Promise.reject(error));
    }
    const origin = this.#run.observer.origin("apply");
    return this.#vouching(
      applyManifests(this.#run, this.kinds, given, (objects) => this.#applyModel(objects, policy, origin)),
    );
  }

  /** If it fails, the child that it was meant for goes uncounted, so no prune may follow. */
  kindOf(name: KindName): Promise<Kind> {
    const { kinds } = this;
    return this.#vouching(kinds.find(name).then((kind) => kind ?? Promise.reject(kinds.notServed(name))));
  }

  create(kind: Kind, body: KubeBody, options?: CreateOptions): Promise<KubeObject> {
    return this.#applying.include(this.creations.create(kind, body, options));
  }

  /** The cache's own objects of a declared kind, sorted by namespace and name. */
  async list(kind: Kind): Promise<KubeObject[]> {
    const run = this.#run;
    await this.kinds.syncKind(kind);
    const children = cachedChildrenOf(run, kind).map(async ({ object, view }) => {
      if (!view.metadataOnly) return object;
      const whole = await run.lookup.bodyOf(view, keyOf(object));
      return whole && OURS_TO.list.includes(claimOn(whole, claimantOf(run))) ? whole : undefined;
    });
    const found = (await Promise.all(children)).filter((child) => child !== undefined);
    (this.#listed ??= new Map()).set(qualifiedPlural(kind), new Set(found.map(keyOf)));
    return found;
  }

  /** The children of all kinds that can be shown without a request. */
  atHand(): ChildAtHand[] {
    const { cluster } = this.#run;
    return ownedKindsOf(this.#run).flatMap((kind) =>
      cachedChildrenOf(this.#run, kind).flatMap(({ object, claim, view }) => {
        const child = view.metadataOnly ? cluster.cache.of(kind).bodies.get(keyOf(object)) : object;
        if (!child) return [];
        const isApplied = this.#applied.has(placeOf(kind, keyOf(child)));
        const prunable = isApplied ? undefined : this.removal.isPrunable(kind, child, claim);
        return { child, prunable, cluster: cluster.name };
      }),
    );
  }

  /** Puts right what no call of the handler's has, and says after how many milliseconds to do so again. */
  tidy(): Promise<number | undefined> {
    return tidy(this.#run, this.#applied, this.#hasUnreferenced, this);
  }

  async #applyModel(
    objects: readonly DesiredObject[],
    policy?: Policy,
    asManifest?: Origin,
  ): Promise<KubeObject[]> {
    const run = this.#run;
    for (const { kind, body } of objects) this.#count(kind, body);
    const steps = objects
      .filter(({ kind }) => !run.dependencies.isAbsent(kind))
      .map((desired): Step => {
        const { kind, body } = desired;
        const options = policy?.(desired) ?? {};
        const child = declareChild(run, run.subject.latest, { kind, body, options, asManifest });
        return { desired, child, rehearse: () => this.#send(child, true), apply: () => this.#send(child) };
      });
    return applyAll(steps);
  }

  #vouching<T>(work: Promise<T>): Promise<T> {
    return this.#applying.include(
      work.catch((error: unknown) => {
        this.removal.forbid(error);
        this.#fail(error);
      }),
    );
  }

  #fail(error: unknown): never {
    this.hasFailed = true;
    // Its CRD may be back with another scope or plural.
    if (error instanceof ApiError && error.kindMissing) this.#run.cluster.discovery.forget(error.request);
    throw error;
  }

  #count(kind: Kind, body: KubeBody): void {
    checkDeclared(this.#run, kind, "owns");
    const { name = "", namespace } = body?.metadata ?? {};
    this.#applied.add(placeOf(kind, keyFor(namespaceFor(this.#run, kind, namespace), name)));
  }

  async #send(declared: Declaration, dryRun = false): Promise<KubeObject> {
    if (declared.options.roll)
      await this.#addDigest(declared, dryRun).catch((error: unknown) => this.#fail(error));
    const sent = this.#converge(withFormerReplicas(this.#run, declared), dryRun);
    return declared.options.roll ? sent : (this.#configuring ??= new Pending()).include(sent);
  }

  async #converge(child: Declaration, dryRun: boolean): Promise<KubeObject> {
    const run = this.#run;
    try {
      seal(child);
      if (takesAnyKind(run)) await this.kinds.admit(child, dryRun);
      if (!dryRun && isUnreferenced(child.body, run.subject.latest)) {
        this.#hasUnreferenced = true;
        await addOwnerFinalizer(run);
      }
      const listed = this.#listed?.get(qualifiedPlural(child.kind));
      const wasMissed = listed?.has(child.key) === false;
      const live = await (isOnceJob(child) ? convergeOnceJob : converge)(
        run,
        wasMissed ? { ...child, wasMissed } : child,
        dryRun,
      );
      if (!dryRun) listed?.add(child.key);
      if (isStatefulSet(child.kind) && !dryRun) await checkSuccessor(run, child, live);
      return live;
    } catch (error) {
      this.#fail(error);
    }
  }

  async #addDigest({ kind, key, name, namespace, body }: Declaration, dryRun: boolean): Promise<void> {
    const run = this.#run;
    const { lookup } = run;
    const config = configOf(body);
    if (!config) throw invalidChild(`This ${kind.kind} has no pod template, so it cannot roll.`);
    // The configuration of a model is not applied yet, and no digest is a reason to refuse a workload.
    if (dryRun) return setAt(body, config.path, valueAt(childAt(run, kind, key), config.path));
    // Applies that were begun beside this one, as by Promise.all, go first.
    await Promise.resolve();
    await this.#configuring?.settled();
    const read = await Promise.all(
      config.uses.map(async (use) => {
        const source = use.kind === "Secret" ? Secret : ConfigMap;
        run.dependencies.onObject(source, keyFor(namespace, use.name));
        return { ...use, object: await lookup.get(source, use.name, { namespace }) };
      }),
    );
    // Pods that work are not replaced by ones that cannot start.
    const lacksAny = read.some(isLacking);
    const running = lacksAny
      ? (childAt(run, kind, key) ?? (await run.clients.running.get(kind, name, { namespace })))
      : undefined;
    setAt(body, config.path, running ? valueAt(running, config.path) : digestOf(lacksAny ? [] : read));
  }
}
