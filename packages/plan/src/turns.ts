// Which objects run in a plan. Each that is in scope runs once, and any runs again when a planned write would make it.
// Nothing runs for a timer, a retry or a child's progress, since that is what follows a wait.
import type { KubeObject } from "@trimtab/core";
import { keyFor, refOf } from "@trimtab/core/client";
import { endJob, type Feature, type Job, type Loop, pauseOf } from "@trimtab/core/plan";
import type { Cause, RunRecord, RunRef } from "@trimtab/protocol/record";
import { Account } from "./account.ts";
import type { Planned } from "./sandbox/planned.ts";

/** How many objects in a row a plan follows, each run by the planned write of the one before. */
export const DEEPEST = 3;
const MOST_RUNS = 8;
const WAITS: readonly Cause["type"][] = ["child", "timer", "retry", "resync"];

/** The turns of all controllers. */
export class Turns {
  /** By controller and key. */
  readonly accounts = new Map<string, Account>();
  /** The controllers of the shard that is being planned. */
  readonly loops: Loop[] = [];
  readonly #planned: Planned;
  readonly #isInScope: (object: KubeObject) => boolean;
  readonly #runs = new Map<string, Account>();
  /** Those whose last run asked to be repeated at once. */
  readonly #repeats = new Set<Account>();

  constructor(planned: Planned, isInScope: (object: KubeObject) => boolean) {
    this.#planned = planned;
    this.#isInScope = isInScope;
  }

  readonly feature: Feature = (loop) => {
    this.loops.push(loop);
    return {
      intercept: (job) => {
        if (this.#admits(loop, job)) return false;
        endJob(job);
        return true;
      },
    };
  };

  /** The account of a run. The first call, before the run begins, gives its ref. */
  of(id: string | undefined, run?: RunRef): Account | undefined {
    const account =
      run && this.accounts.get(`${run.controller} ${keyFor(run.object.namespace, run.object.name)}`);
    if (account && id) this.#runs.set(id, account);
    return this.#runs.get(id ?? "");
  }

  /** Takes in a run's record. */
  ended(record: RunRecord): void {
    const { run, outcome, next } = record;
    const account = this.of(run.id);
    account?.ended(record);
    if (!account || account.halt || (outcome !== "conflict" && next?.delay !== 0)) return;
    this.#repeats.add(account);
    const loop = this.loops.find(({ host }) => host.definition.name === run.controller);
    loop?.enqueue(keyFor(run.object.namespace, run.object.name), { type: "retry" });
  }

  /** Says of each of a controller's objects that it is not planned. */
  giveUp(loop: Loop, reason: string, message: string): void {
    for (const object of loop.selection.matching.inNamespace("").filter(this.#isInScope))
      this.#accountOf(loop, object).giveUp(reason, message);
  }

  #admits(loop: Loop, job: Job): boolean {
    const { selection, host } = loop;
    const object = selection.due(job.key)?.object ?? selection.all?.get(job.key);
    if (!object || (!selection.due(job.key) && !selection.isDeselected(job.key))) return false;
    const known = this.accounts.get(`${host.definition.name} ${job.key}`);
    const writers = job.causes.flatMap((cause) => this.#writerOf(cause, object) ?? []);
    const writer = writers
      .filter((each) => each !== known)
      .sort((left, right) => left.depth - right.depth)[0];
    const { generation, deletionTimestamp } = object.metadata;
    const isEdited =
      writers.length > 0 &&
      (generation !== known?.generation || job.causes.some(({ type }) => type === "deleting"));
    const isDue = known ? this.#repeats.delete(known) || isEdited : this.#isInScope(object);
    if (!isDue && !writer) return false;

    const account = known ?? this.#accountOf(loop, object);
    if (writer) {
      account.depth = Math.max(account.depth, writer.depth + 1);
      account.after ??= writer.object;
    }
    const pause = pauseOf(object);
    if (pause) account.giveUp("Paused", `It is paused${pause === "true" ? "" : `: ${pause}`}`);
    if (account.depth > DEEPEST)
      account.giveUp(
        "TooDeep",
        `A plan follows a write through ${DEEPEST} further objects, and this is past those`,
      );
    if (++account.runs > MOST_RUNS)
      account.giveUp("Unsettled", `It was still to run again after ${MOST_RUNS} runs`);
    account.generation = generation;
    account.isPaced = !deletionTimestamp;
    return !account.halt;
  }

  // The object whose planned write is behind a cause.
  #writerOf({ type, object: other }: Cause, object: KubeObject): Account | undefined {
    if (WAITS.includes(type)) return undefined;
    const changed = other ?? refOf(object);
    return this.of(this.#planned.get(changed, keyFor(changed.namespace, changed.name))?.run);
  }

  #accountOf({ host: { definition } }: Loop, object: KubeObject): Account {
    const ref = refOf(object);
    const account = new Account(definition.name, ref);
    this.accounts.set(`${definition.name} ${keyFor(ref.namespace, ref.name)}`, account);
    return account;
  }
}
