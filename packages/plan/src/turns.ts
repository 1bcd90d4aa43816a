// Which objects run in a plan. Each that is in scope runs once, and any runs again when a planned write would make it.
// Nothing runs for a timer, a retry or a child's progress, since that is what follows a wait.
import type { KubeObject } from "@trimtab/core";
import { keyFor, keyOf, refOf } from "@trimtab/core/client";
import {
  childrenOf,
  endJob,
  type Feature,
  isPaced,
  type Job,
  type Loop,
  NO_REASON,
  pauseOf,
  runsPods,
} from "@trimtab/core/plan";
import type { Cause, ObjectRef, RunRecord } from "@trimtab/protocol/record";
import { Account } from "./account.ts";
import type { Changed, Planned } from "./sandbox/planned.ts";

// How many objects in a row a plan follows, each run by the planned write of the one before.
const DEEPEST = 3;
// How often an object may run again because of itself.
const MOST_REPEATS = 8;
const WAITS: readonly Cause["type"][] = ["child", "timer", "retry", "resync"];

/** A run, and how many planned writes of other objects led to it. */
interface Turn {
  readonly account: Account;
  readonly depth: number;
}

/** The plan's objects in a cluster, as that is named in the runs of `owner`. */
type PlannedIn = (cluster: string | undefined, owner: ObjectRef) => Planned | undefined;

/** The turns of all controllers. */
export class Turns {
  /** By controller and key. */
  readonly accounts = new Map<string, Account>();
  /** The controllers of the shard that is being planned. */
  readonly loops: Loop[] = [];
  readonly #plannedIn: PlannedIn;
  readonly #isInScope: (object: KubeObject) => boolean;
  readonly #runs = new Map<string | undefined, Turn>();
  /** Those whose last run asked to be repeated at once. */
  readonly #repeats = new Set<Account>();

  constructor(plannedIn: PlannedIn, isInScope: (object: KubeObject) => boolean) {
    this.#plannedIn = plannedIn;
    this.#isInScope = isInScope;
  }

  readonly feature: Feature = (loop) => {
    this.loops.push(loop);
    // Between a job's turn and its run, which for a deselected object begins later.
    const pending = new Map<string, Turn>();
    return {
      intercept: (job, answer) => {
        // A deselected object's turn is asked about again, once the server has given the whole of it.
        const turn = answer ? pending.get(job.key) : this.#turnFor(loop, job);
        if (turn && answer) heedPause(turn.account, answer);
        const runs = turn !== undefined && !turn.account.halt;
        if (runs) pending.set(job.key, turn);
        else endJob(job);
        return !runs;
      },
      run: (run) => {
        const key = keyOf(run.subject.latest);
        const turn = pending.get(key);
        pending.delete(key);
        if (!turn) return {};
        this.#runs.set(run.ref.id, turn);
        turn.account.redactor = run.observer.redactor;
        if (run.definition.rollout && isPaced(run.subject.latest, run, childrenOf(run)))
          turn.account.pacedBy ??= run.definition.name;
        return { reaching: (cluster) => Promise.resolve(void turn.account.clusters.add(cluster)) };
      },
    };
  };

  /** The account of a run. */
  of(id: string | undefined): Account | undefined {
    return this.#runs.get(id)?.account;
  }

  /** Takes in a run's record. */
  ended(record: RunRecord): void {
    const { run, outcome, next } = record;
    const account = this.of(run.id);
    account?.ended(record);
    if (!account || account.halt || (outcome !== "conflict" && next?.delay !== 0)) return;
    this.#repeats.add(account);
    const loop = this.loops.find(({ host }) => host.definition.name === run.controller);
    loop?.queue.add(keyFor(run.object.namespace, run.object.name), { type: "retry" });
  }

  /** Says of each of a controller's objects that it is not planned. */
  giveUp(loop: Loop, reason: string, message: string): void {
    for (const object of loop.selection.matching.inNamespace("").filter(this.#isInScope))
      this.#open(loop, object).giveUp(reason, message);
  }

  /** Once all have run, while the caches are still there. */
  conclude(): void {
    for (const account of this.accounts.values()) {
      account.noteCollected((target) => {
        const changed = this.#changed(target, account.object);
        return changed?.stored !== undefined && this.#ownsPods(changed.stored);
      });
    }
  }

  // As far as the operator's own controllers have made them. A child that is kept has no reference to its owner.
  #ownsPods(latest: KubeObject, depth = 0): boolean {
    const loops = this.loops.filter(({ host }) => host.definition.kind.kind === latest.kind);
    return loops
      .flatMap(({ host }) => childrenOf({ ...host, subject: { latest } }))
      .filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === latest.metadata.uid))
      .some((child) => runsPods(child) || (depth < DEEPEST && this.#ownsPods(child, depth + 1)));
  }

  #turnFor(loop: Loop, { key, causes }: Job): Turn | undefined {
    const { selection, host } = loop;
    const object = selection.isDeselected(key) ? selection.all?.get(key) : selection.due(key)?.object;
    if (!object) return undefined;
    const known = this.accounts.get(`${host.definition.name} ${key}`);
    const writers = causes.flatMap((cause) => this.#writersOf(cause, object));
    const [writer] = writers
      .filter(({ account }) => account !== known)
      .sort((left, right) => left.depth - right.depth);
    const isFirst =
      !known && this.#isInScope(object) && (!writer || causes.some(({ type }) => type === "startup"));
    const version = `${object.metadata.generation} ${object.metadata.deletionTimestamp}`;
    const isRepeat =
      known && (this.#repeats.delete(known) || (writers.length > 0 && version !== known.version));
    if (!isFirst && !isRepeat && !writer) return undefined;

    const account = known ?? this.#open(loop, object);
    account.version = version;
    if (writer) {
      account.after ??= writer.account.object;
      // To its own controller that is an edit, so the pacing is the writer's.
      if (causes.some(({ type }) => type === "edited")) account.pacedBy ??= writer.account.pacedBy;
      account.depth = isFirst ? 0 : writer.depth + 1;
    } else if (isRepeat && ++account.repeats > MOST_REPEATS) {
      account.giveUp("Unsettled", `It was still to run again after ${MOST_REPEATS} repeats`);
    }
    heedPause(account, object);
    if (account.depth > DEEPEST)
      account.giveUp(
        "TooDeep",
        `A plan follows a write through ${DEEPEST} further objects, and this is past those`,
      );
    return { account, depth: account.depth };
  }

  // The runs whose planned writes are behind a cause.
  #writersOf({ type, object: other, runs = [] }: Cause, object: KubeObject): Turn[] {
    if (WAITS.includes(type)) return [];
    const owner = refOf(object);
    const last = this.#changed(other ?? owner, owner)?.run;
    return [...runs, last].flatMap((id) => this.#runs.get(id) ?? []);
  }

  #changed(target: ObjectRef, owner: ObjectRef): Changed | undefined {
    return this.#plannedIn(target.cluster, owner)?.get(target, keyFor(target.namespace, target.name));
  }

  #open({ host: { definition } }: Loop, object: KubeObject): Account {
    const account = new Account(definition.name, refOf(object));
    this.accounts.set(`${definition.name} ${keyOf(object)}`, account);
    return account;
  }
}

function heedPause(account: Account, object: KubeObject): void {
  const pause = pauseOf(object);
  if (pause) account.giveUp("Paused", `It is paused${pause === NO_REASON ? "" : `: ${pause.slice(0, 200)}`}`);
}
