// The ways in which a run deletes children: `ctx.prune`, `ctx.delete`, and when their owner goes or leaves their cluster.
import { describeObject } from "@trimtab/protocol/record";
import { EVERYWHERE, keyFor, keyOf, placeOf, refOf } from "../cache/key.ts";
import type { Client } from "../client/client.ts";
import { Contention } from "../client/contention.ts";
import { isConflict } from "../client/errors.ts";
import { labelMatcher } from "../client/selector.ts";
import type { InNamespace, PruneOptions } from "../definition/context.ts";
import { checkDeclared, namespaceFor } from "../definition/declared.ts";
import { Interruption } from "../definition/outcome.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { isBuiltIn } from "../resource/built-in.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Pending } from "../time/pending.ts";
import {
  cachedChildrenIn,
  cachedChildrenOf,
  childAt,
  claimantOf,
  isBehind,
  isUnserved,
  listLive,
  ownedKindsOf,
} from "./cached.ts";
import { inventoryOf } from "./inventory.ts";
import { dropNotes } from "./notes.ts";
import { hasWitness, isOrphaning } from "./owner-finalizer.ts";
import type { OwnerRun } from "./owner-run.ts";
import { creationNumberOf } from "./rules/generated-name.ts";
import { isCollected } from "./rules/inventory.ts";
import { byOwner, controllerOf, isKept, isUnreferenced, storesData } from "./rules/marks.ts";
import { type Claim, claimOn, OURS_TO } from "./rules/ownership.ts";
import { graceOf } from "./rules/restored.ts";
import type { RunTimeKinds } from "./run-time-kinds.ts";
import { retireFinalizers } from "./tidy.ts";

/** What a run has applied so far, by place, and the applies that are under way. */
export interface Applies {
  readonly places: ReadonlySet<string>;
  readonly pending: Pending;
}

/** One run's deletions. */
export class Removal {
  /** Whether a prune that nothing narrowed has gone through. */
  hasPruned = false;
  readonly #run: OwnerRun;
  readonly #kinds: RunTimeKinds;
  readonly #applies: Applies;
  #forbidden: { readonly error: unknown } | undefined;

  constructor(run: OwnerRun, kinds: RunTimeKinds, applies: Applies) {
    this.#run = run;
    this.#kinds = kinds;
    this.#applies = applies;
  }

  async prune(options: PruneOptions = {}): Promise<void> {
    const run = this.#run;
    checkOptionNames(options, { kinds: true, labels: true }, "ctx.prune");
    const matches = labelMatcher(options.labels ?? {});
    const client = run.clients.for(run.observer.origin("prune"));
    await this.#begin(options.kinds);
    if (this.#forbidden) throw this.#forbidden.error;
    const { kinds = ownedKindsOf(run) } = options;
    // The run left out a kind that it could not apply. The kind's return runs it again.
    for (const kind of kinds.filter((it) => !run.dependencies.foundAbsent(it))) {
      const isDropped = (place: string): boolean => !this.#applies.places.has(place);
      const isUnwanted = (child: KubeObject, claim: Claim): boolean =>
        matches(child.metadata.labels) &&
        this.isPrunable(kind, child, claim) &&
        isDropped(placeOf(kind, keyOf(child)));
      for (const { object, claim } of cachedChildrenOf(this.#run, kind))
        if (isUnwanted(object, claim)) await this.#remove(client, kind, object, isUnwanted);
      // A note has no labels to match.
      if (!options.labels)
        await dropNotes(this.#run, (place) => place.startsWith(placeOf(kind, "")) && isDropped(place));
    }
    this.hasPruned ||= !options.kinds && !options.labels;
  }

  /** Has a prune throw this, because the run does not know all that it wants. */
  forbid(error: unknown): void {
    this.#forbidden ??= { error };
  }

  /** Whether a prune deletes a child if the run has not applied it. */
  isPrunable(kind: Kind, child: KubeObject, claim: Claim): boolean {
    return (
      OURS_TO.prune.includes(claim) &&
      // An earlier operator's volume has no marks to say that it is kept.
      !(storesData(kind) && byOwner(child) === undefined) &&
      !isKept(child) &&
      creationNumberOf(child) === undefined &&
      graceOf(this.#run, child) === 0
    );
  }

  /** Says whether no object of that name exists any more. */
  async delete(kind: Kind, name: string, options: InNamespace = {}): Promise<boolean> {
    const run = this.#run;
    const { lookup } = run;
    const client = run.clients.for(run.observer.origin("delete"));
    await this.#begin([kind]);
    const namespace = namespaceFor(run, kind, options.namespace);
    const key = keyFor(namespace, name);
    if (
      run.cluster.cache
        .of(kind)
        .children()
        .stateOf(namespace ?? EVERYWHERE) === "missing"
    )
      return true;
    const found = childAt(run, kind, key) ?? (await run.clients.running.get(kind, name, { namespace }));
    const left = await this.#remove(client, kind, found, (_child, claim) => OURS_TO.delete.includes(claim));
    await dropNotes(this.#run, (place) => place === placeOf(kind, key));
    // Reading it subscribes, so the owner runs again when it goes, whoever's it is.
    return !left || !(await lookup.get(kind, name, { namespace }));
  }

  /** Deletes the children that the garbage collector does not know of, before their owner goes. */
  async followOwner(): Promise<void> {
    const run = this.#run;
    const { subject, definition, identity } = run;
    const client = run.clients.for({ call: "finalizer" }, "closing");
    const isUnwanted = (child: KubeObject, claim: Claim): boolean =>
      claim === "child" && byOwner(child) === run.state.uid && isUnreferenced(child, subject.latest);
    for (const kind of definition.owns) {
      const children = cachedChildrenOf(this.#run, kind).map(({ object }) => object);
      for (const child of children) await retireFinalizers(run, client, kind, child);
      if (isOrphaning(subject.latest, identity)) continue;
      // Its objects may still exist, under a version that is served.
      if (hasWitness(subject.latest, identity) && isUnserved(this.#run, kind))
        run.dependencies.foundUnserved(kind);
      const isUnsure = run.state.unsure || isBehind(this.#run, kind);
      for (const child of isUnsure ? await listLive(this.#run, client, kind) : children)
        await this.#remove(client, kind, child, isUnwanted);
    }
  }

  /**
   * Deletes the children in the inventory that are not kept, and makes the run wait until they are gone. An owner that is
   * going leaves to the garbage collector what that can reach.
   */
  async clear(): Promise<void> {
    const run = this.#run;
    const client = run.clients.for({ call: "finalizer" });
    const { namespace: home } = run.ref.object;
    const entries = this.#kinds.entries.filter((it) => run.stage !== "finalizing" || !isCollected(it, home));
    const located = await this.#kinds.sync(entries);
    const isUnwanted = (child: KubeObject, claim: Claim): boolean => claim === "child" && !isKept(child);
    // A custom resource may have a finalizer that only a program among the other children takes off.
    for (const isLastWave of [false, true]) {
      let lingering: KubeObject | undefined;
      for (const { kind, entry } of located) {
        if (!kind || isBuiltIn(kind) !== isLastWave) continue;
        const cached = cachedChildrenIn(run, kind, entry.namespace).map(({ object }) => object);
        const found = [...cached, ...(await this.#kinds.listLive(client, kind, entry))];
        for (const child of new Map(found.map((each) => [keyOf(each), each])).values()) {
          if (child.metadata.namespace !== entry.namespace) continue;
          if (!isUnwanted(child, claimOn(child, claimantOf(run)))) continue;
          if (await this.#remove(client, kind, child, isUnwanted)) lingering ??= child;
        }
      }
      if (lingering)
        throw new Interruption("waiting", "Deleting", `${describeObject(refOf(lingering))} is being deleted`);
    }
  }

  // Nothing is deleted before the run has declared all that it has begun to, nor by a run that could not read.
  async #begin(only: readonly Kind[] | undefined): Promise<void> {
    const run = this.#run;
    for (const kind of only ?? []) checkDeclared(run, kind, "owns");
    await this.#applies.pending.settled();
    if (!only && inventoryOf(run).length > 0) await this.#kinds.sync();
    for (const kind of only ?? (run.home === run ? run.definition.owns : []))
      await this.#kinds.syncKind(kind);
    if (run.dependencies.unanswered) throw run.dependencies.unanswered;
  }

  // The cache may be behind, so only the very version that was judged is deleted. Says whether an object is left.
  async #remove(
    client: Client,
    kind: Kind,
    cached: KubeObject | undefined,
    isUnwanted: (child: KubeObject, claim: Claim) => boolean,
  ): Promise<boolean> {
    const run = this.#run;
    const { subject } = run;
    const contention = new Contention(run.cluster.closing);
    let child = cached;
    while (child && isUnwanted(child, claimOn(child, claimantOf(this.#run)))) {
      const { name, namespace, uid, resourceVersion, deletionTimestamp } = child.metadata;
      // Its marks fit a namesake of the owner too, and that one may have replaced ours.
      if ((controllerOf(child)?.uid ?? byOwner(child)) !== run.state.uid) {
        if (run.state.isGone) break;
        await subject.refresh();
      }
      if (!deletionTimestamp) await run.beforeWrite({ verb: "delete", kind, live: child });
      try {
        const preconditions = { uid, resourceVersion };
        const result = deletionTimestamp
          ? "deleting"
          : await client.delete(kind, name, { namespace, preconditions });
        if (result === "deleting") await retireFinalizers(run, client, kind, child);
        return result === "deleting";
      } catch (error) {
        if (!isConflict(error)) throw error;
        await contention.lost(error);
        child = await client.get(kind, name, { namespace });
      }
    }
    return child !== undefined;
  }
}
