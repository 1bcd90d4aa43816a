// One reconcile of a controller that has a `rollout`: which of its writes need a place, and what it leaves on its object.
import { AWAITS_ROLLOUT, describeObject } from "@trimtab/protocol/record";
import { keyFor, keyOf, placeOf, placeVia, refOf } from "../../cache/key.ts";
import { childAt, childrenOf } from "../../children/cached.ts";
import type { IntendedWrite, OwnerRun, Phase } from "../../children/owner-run.ts";
import type { ApiRequest } from "../../client/request.ts";
import { placeAnnotationOf, rolloutConditionOf, specAnnotationOf } from "../../definition/identity.ts";
import { Interruption, type Result } from "../../definition/outcome.ts";
import { pauseOf } from "../../definition/paused.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { annotationEdits } from "../../resource/metadata-edits.ts";
import type { RunHooks } from "../../run/hooks.ts";
import { isWaiting, observesGenerations } from "../../run/rollout-condition.ts";
import type { StatusDraft } from "../../run/status.ts";
import type { Clock } from "../../time/clock.ts";
import { isAsked, stampOf, UNSETTLED } from "./asked.ts";
import { isFree, unlessForbidden } from "./free.ts";
import { type LostChild, type LostChildren, putBack, repairable } from "./lost-children.ts";
import { awaiting, newPlace, type Place, placeIn } from "./place.ts";
import type { Rollout } from "./rollout.ts";
import { type Beforehand, runIn, survey } from "./survey.ts";
import { followWorkloads, saysReady } from "./waiting-status.ts";
import { judge, standingOf } from "./workloads.ts";

/** What a run shares with the controller's others. */
export interface Pacing {
  readonly rollout: Rollout;
  readonly lost: LostChildren;
  /** The uids of the objects that were seen to be created or edited, and do not say so themselves yet. */
  readonly edited: Set<string>;
  /** The keys of the waiting objects that have been seen ready, along with their workloads. */
  readonly healthy: Set<string>;
  readonly clock: Clock;
}

/** A write that replaces the Pods of the workload with this `placeVia`. */
interface Restart {
  readonly id: string;
  readonly wasReady: boolean;
  readonly isDeleted: boolean;
}

// How long a run waits for places that are only lent. It keeps one of the controller's slots meanwhile.
const LONGEST_PATIENCE = 10_000;

/** The hooks of one reconcile. */
export class PacedRun implements RunHooks {
  readonly #run: OwnerRun;
  readonly #pacing: Pacing;
  readonly #key: string;
  readonly #given: KubeObject;
  readonly #beganWithPlace: boolean;
  readonly #lost: readonly LostChild[];
  /** The children of an object that waits, as they were when the run began. Absent if it does not wait. */
  readonly #old: Map<string, LostChild> | undefined;
  /** Nothing says whether it is new, and it has no children yet. */
  readonly #mayBeNew: boolean;
  #isAsked: boolean;
  /** If that fails, the object stays in line, so that the retry tries it again. */
  #isPuttingBack = false;
  #beforehand: Beforehand | undefined;
  #admission: Promise<void> | undefined;
  #answer: "granted" | "refused" | undefined;
  #storing: Promise<void> = Promise.resolve();
  #hasRestarted = false;
  #isUnsure = false;

  constructor(run: OwnerRun, pacing: Pacing) {
    const object = run.subject.latest;
    const asked = isAsked(object, run, () => childrenOf(run));
    this.#run = run;
    this.#pacing = pacing;
    this.#key = keyOf(object);
    this.#given = object;
    this.#beganWithPlace = pacing.rollout.places.began(this.#key);
    this.#lost = pacing.lost.of(this.#key);
    this.#isAsked = asked ?? pacing.edited.has(object.metadata.uid);
    this.#mayBeNew = asked === undefined && childrenOf(run).length === 0;
    // An object that was paused while it waited has left the line, and still has the old version.
    const waits = pacing.rollout.places.has(this.#key) || isWaiting(object, run);
    this.#old = waits && !this.#isAsked && !this.#beganWithPlace ? repairable(run) : undefined;
  }

  preparing(): Promise<void> {
    return this.reached(this.#run);
  }

  async reached(run: OwnerRun): Promise<void> {
    if (!this.#old) return;
    const lost = this.#lost.filter(({ cluster }) => cluster === run.cluster.name);
    await this.#putBack(
      run,
      lost.filter(({ kind, child }) => !childAt(run, kind, keyOf(child))),
    );
    this.#pacing.lost.forget(this.#key, lost);
  }

  // It was deleted during the run. The handler's create then meets the old version, and becomes a change that waits.
  async creating(place: string): Promise<void> {
    const old = this.#old?.get(place);
    if (old && !this.#answer) await this.#putBack(this.#run, [old]);
  }

  // The write of a finalizer may have been answered with a newer spec, which the handler then gets.
  calling(): void {
    const run = this.#run;
    const { latest } = run.subject;
    if (latest !== this.#given) this.#isAsked ||= isAsked(latest, run, () => childrenOf(run)) === true;
  }

  async writing(write: IntendedWrite): Promise<void> {
    const { verb, kind, live, cluster } = write;
    const id = placeVia(cluster, placeOf(kind, keyOf(live)));
    if (this.#isPaced()) {
      const { mayRunPods, workloads } = this.#survey();
      // With a place in hand, only a restart makes a difference. A waiting object's workload may be about to be put back.
      const countsChanges = (mayRunPods || this.#old !== undefined) && this.#answer !== "granted";
      const effect = await judge(this.#run, write, countsChanges);
      const wasReady = workloads.get(id) ?? standingOf(live)?.state === "ready";
      const restart = effect === "restart" ? { id, wasReady, isDeleted: verb === "delete" } : undefined;
      if (effect !== "none") await this.#takePlace(describeObject({ ...refOf(live), cluster }), restart);
    }
    if ("rehearse" in write) return;
    this.#pacing.lost.expect(live);
    this.#old?.delete(id);
  }

  // A StatefulSet with the strategy OnDelete is rolled by deleting its Pods.
  async requesting({ verb, kind, name, namespace, subresource, query, cluster }: ApiRequest): Promise<void> {
    const removes = verb === "delete" || subresource === "eviction";
    if (!removes || kind.group !== "" || kind.kind !== "Pod" || !name || query?.dryRun) return;
    const live = await runIn(this.#run, cluster)
      ?.clients.running.get(kind, name, { namespace })
      .catch(unlessForbidden);
    if (live) return this.writing({ verb: "delete", kind, live, cluster });
    if (live === undefined || !this.#isPaced()) return;
    // A Pod that may not be read is taken to be as well as its object.
    const id = placeVia(cluster, placeOf(kind, keyFor(namespace, name)));
    const restart = { id, wasReady: this.#survey().isReady, isDeleted: true };
    await this.#takePlace(describeObject({ kind: kind.kind, namespace, name }), restart);
  }

  async concluding(result: Result, status: StatusDraft): Promise<void> {
    const { outcome } = result;
    if (outcome === "cancelled" && pauseOf(this.#run.subject.latest) !== undefined) return;
    if (this.#answer === "refused") {
      this.#reportWait(status);
      return this.#noteSpec(false);
    }
    // One that fails on its way to the write that waits is as ready as before, once a retry gets there.
    if (outcome === "ready" || outcome === "waiting") this.#pacing.healthy.delete(this.#key);
    // The handler has made them again, or does not want them.
    if (outcome === "ready") this.#pacing.lost.forget(this.#key, this.#lost);
    await this.#noteSpec(outcome === "ready");
    await this.#reviewPlace(result);
  }

  ended(_object: KubeObject, isForgotten: boolean): void {
    const { rollout, lost } = this.#pacing;
    const key = this.#key;
    const isRefused = this.#answer === "refused";
    const waits = isRefused || this.#isPuttingBack;
    rollout.noteClusters(key, isForgotten ? [] : this.#run.everywhere.map(({ cluster }) => cluster));
    rollout.tentative.delete(key);
    rollout.places.ended(key, waits ? "refused" : this.#isUnsure ? "unsure" : "through");
    if (isForgotten || pauseOf(this.#run.subject.latest) !== undefined) rollout.places.drop(key);
    // A child in a cluster that the run did not get to must not have it run without end.
    else if (isRefused && lost.of(key).some(({ cluster }) => runIn(this.#run, cluster)))
      rollout.run(key, "A child was deleted while it waits its turn");
    if (this.#answer || this.#beganWithPlace) rollout.moved();
  }

  async #putBack(run: OwnerRun, absent: readonly LostChild[]): Promise<void> {
    this.#isPuttingBack = true;
    // Only the handler can make what cannot be put back, so the object gets a place beyond the number.
    if (!(await putBack(run, absent))) {
      const isReady = saysReady(this.#given, run.definition.condition);
      await this.#store("running", (place) => place ?? newPlace(new Date(), isReady));
    }
    this.#isPuttingBack = false;
  }

  // A holder's place must know of its restarts, whoever has asked for them.
  #isPaced(): boolean {
    return !this.#isAsked || placeIn(this.#run.subject.latest, this.#run.identity) !== undefined;
  }

  #survey(): Beforehand {
    return (this.#beforehand ??= survey(this.#run, this.#given));
  }

  // The mark goes first, so that no restart is uncounted, and no kill or pause leaves half a version waiting.
  async #takePlace(target: string, restart: Restart | undefined): Promise<void> {
    const { identity, subject } = this.#run;
    const { tentative } = this.#pacing.rollout;
    const isHealthy = this.#survey().areWorkloadsReady && restart?.wasReady !== false;
    await (this.#admission ??= this.#admit(target, isHealthy));
    const awaited = restart && isAwaited(restart, placeIn(this.#given, identity)) ? restart : undefined;
    if (awaited) {
      this.#hasRestarted = true;
      tentative.delete(this.#key);
    } else if (!this.#hasRestarted && !placeIn(subject.latest, identity)) {
      tentative.add(this.#key);
    }
    const store = (): Promise<void> =>
      this.#store("running", (place = newPlace(new Date(), this.#survey().isReady)) =>
        awaited ? awaiting(place, awaited.id, awaited.isDeleted) : place,
      );
    await (this.#storing = this.#storing.then(store));
  }

  async #admit(target: string, isHealthy: boolean): Promise<void> {
    const { lifetime, signal } = this.#run;
    signal.throwIfAborted();
    const stepsAside = !isHealthy && this.#pacing.rollout.places.stepAside(this.#key);
    const isGranted = !stepsAside && (await this.#ask());
    signal.throwIfAborted();
    this.#answer = isGranted ? "granted" : "refused";
    if (isGranted) return;
    const message = `A change of ${target} ${this.#waits()}`;
    const interruption = new Interruption("waiting", AWAITS_ROLLOUT, message);
    // A handler may catch what is thrown, but an ended run can do no more.
    lifetime.interrupt(interruption);
    throw interruption;
  }

  #ask(): Promise<boolean> {
    const { rollout, clock } = this.#pacing;
    const patience = Math.min(LONGEST_PATIENCE, this.#run.definition.timeout / 4);
    const cancel = clock.after(patience, () => rollout.places.refuse(this.#key));
    return new Promise<boolean>((resolve) => rollout.places.ask(this.#key, resolve)).finally(cancel);
  }

  #waits(): string {
    const { atOnce } = this.#pacing.rollout.options;
    return `waits its turn, since such changes reach ${atOnce === 1 ? "1 object" : `${atOnce} objects`} at a time`;
  }

  #reportWait(status: StatusDraft): void {
    const { definition, identity } = this.#run;
    const { condition: type } = definition;
    const { healthy } = this.#pacing;
    status.withdraw();
    if (type === undefined) return;
    const message = `A change that no edit of its spec asked for ${this.#waits()}`;
    status.note(rolloutConditionOf(identity, type), { status: "True", reason: AWAITS_ROLLOUT, message });

    const { isReady, areWorkloadsReady: areReady } = this.#survey();
    if (isReady) healthy.add(this.#key);
    if (healthy.has(this.#key)) followWorkloads(status, { object: this.#given, type, areReady });
  }

  async #reviewPlace(result: Result): Promise<void> {
    const run = this.#run;
    const { rollout } = this.#pacing;
    const place = placeIn(run.subject.latest, run.identity);
    // A run that is about to be repeated may have written only the first part of a version.
    const isRepeated = run.dependencies.outdated || result.fault?.transient;
    if (!place || this.#hasRestarted || isRepeated || !(await isFree(run, place, result.outcome))) return;
    await this.#store("closing", () => undefined);
    if (!rollout.tentative.has(this.#key)) rollout.freed();
  }

  async #store(phase: Phase, change: (place: Place | undefined) => Place | undefined): Promise<void> {
    const { subject, identity } = this.#run;
    this.#isUnsure = true;
    await subject.edit(phase, (object) => {
      const place = change(placeIn(object, identity));
      return annotationEdits(object, placeAnnotationOf(identity), place && JSON.stringify(place));
    });
    this.#isUnsure = false;
    this.#pacing.rollout.moved();
  }

  async #noteSpec(isReady: boolean): Promise<void> {
    const run = this.#run;
    if (observesGenerations(run)) return;
    const isNew = this.#isAsked || (this.#mayBeNew && !this.#answer && childrenOf(run).length > 0);
    // An object that is older than the `rollout` gets its stamp when a rollout first comes to it.
    const isStamped = this.#given.metadata.annotations?.[specAnnotationOf(run.identity)] !== undefined;
    if (!isNew && (isStamped || !this.#answer)) return;
    const stamp = isNew && !isReady ? UNSETTLED : stampOf(this.#given);
    await run.subject.edit("closing", (object) =>
      annotationEdits(object, specAnnotationOf(run.identity), stamp),
    );
    if (isNew) this.#pacing.edited.delete(run.state.uid);
  }
}

// What did not work before may never, and must not block the rest. An earlier run's place knows if it did.
function isAwaited({ id, wasReady }: Restart, earlier: Place | undefined): boolean {
  return wasReady || (earlier !== undefined && (earlier.ready || earlier.workloads.includes(id)));
}
