// One reconcile of a controller that has a `rollout`: which of its writes need a place, and what it leaves on its object.
import { AWAITS_ROLLOUT, describeObject } from "@trimtab/protocol/record";
import { keyOf, parseKey, placeOf, refOf } from "../../cache/key.ts";
import { childrenOf } from "../../children/cached.ts";
import type { IntendedWrite, OwnerRun, Phase } from "../../children/owner-run.ts";
import { ApiError } from "../../client/errors.ts";
import type { ApiRequest } from "../../client/request.ts";
import { placeAnnotationOf, rolloutConditionOf, specAnnotationOf } from "../../definition/identity.ts";
import { Interruption, type Result } from "../../definition/outcome.ts";
import { pauseOf } from "../../definition/paused.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { annotationEdits } from "../../resource/metadata-edits.ts";
import type { RunHooks } from "../../run/hooks.ts";
import { observesGenerations } from "../../run/rollout-condition.ts";
import type { StatusDraft } from "../../run/status.ts";
import type { Clock } from "../../time/clock.ts";
import { isAsked, stampOf, UNSETTLED } from "./asked.ts";
import { type LostChild, type LostChildren, putBack } from "./lost-children.ts";
import { awaiting, isThrough, newPlace, type Place, placeIn } from "./place.ts";
import type { Rollout } from "./rollout.ts";
import { awaitedBy, type Beforehand, survey } from "./survey.ts";
import { judge, standingOf } from "./workloads.ts";

/** What a run shares with the controller's others. */
export interface Pacing {
  readonly rollout: Rollout;
  readonly lost: LostChildren;
  /** The uids of the objects that were seen to be created or edited, and do not say so themselves yet. */
  readonly edited: Set<string>;
  readonly clock: Clock;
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
  /** Nothing says whether it is new, and it has no children yet. */
  readonly #mayBeNew: boolean;
  #isAsked: boolean;
  /** A deleted child cannot be put back, so the run must get to it. */
  #mustRepair = false;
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
  }

  async preparing(): Promise<void> {
    const { rollout, lost } = this.#pacing;
    if (this.#isAsked || this.#beganWithPlace || !rollout.places.waiting.has(this.#key)) return;
    this.#isPuttingBack = true;
    this.#mustRepair = !(await putBack(this.#run, this.#lost));
    this.#isPuttingBack = false;
    if (!this.#mustRepair) lost.forget(this.#key, this.#lost);
  }

  // The write of a finalizer may have been answered with a newer spec, which the handler then gets.
  calling(): void {
    const run = this.#run;
    const { latest } = run.subject;
    if (latest !== this.#given) this.#isAsked ||= isAsked(latest, run, () => childrenOf(run)) === true;
  }

  async writing(write: IntendedWrite): Promise<void> {
    const run = this.#run;
    const isExempt = this.#isAsked || this.#mustRepair;
    // A holder's place must know of its restarts, whoever has asked for them.
    if (!isExempt || placeIn(run.subject.latest, run.identity)) {
      const beforehand = (this.#beforehand ??= survey(run, this.#given));
      // With a place in hand, only a restart makes a difference.
      const effect = await judge(run, write, beforehand.mayRunPods && this.#answer !== "granted");
      if (effect !== "none") await (this.#admission ??= this.#admit(write.live));
      if (effect === "restart") await this.#keepPlaceFor(write, beforehand);
    }
    if (!("rehearse" in write)) this.#pacing.lost.expect(write.live);
  }

  // A StatefulSet with the strategy OnDelete is rolled by deleting its Pods.
  async requesting({ verb, kind, name, namespace, subresource, query }: ApiRequest): Promise<void> {
    const removes = verb === "delete" || subresource === "eviction";
    if (!removes || kind.group !== "" || kind.kind !== "Pod" || !name || query?.dryRun) return;
    const live = await this.#run.clients.running.get(kind, name, { namespace }).catch(unlessForbidden);
    if (live) await this.writing({ verb: "delete", kind, live });
  }

  async concluding(result: Result, status: StatusDraft): Promise<void> {
    const { definition, identity, subject } = this.#run;
    const { outcome } = result;
    if (outcome === "cancelled" && pauseOf(subject.latest) !== undefined) return;
    if (this.#answer === "refused") {
      status.withdraw();
      if (definition.condition === undefined) return;
      const message = `A change that no edit of its spec asked for ${this.#waits()}`;
      const type = rolloutConditionOf(identity, definition.condition);
      return status.note(type, { status: "True", reason: AWAITS_ROLLOUT, message });
    }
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
    rollout.places.ended(key, waits ? "refused" : this.#isUnsure ? "unsure" : "through");
    if (isForgotten || pauseOf(this.#run.subject.latest) !== undefined) rollout.places.drop(key);
    else if (isRefused && lost.of(key).length > 0)
      rollout.run(key, "A child was deleted while it waits its turn");
    if (this.#answer || this.#beganWithPlace) rollout.moved();
  }

  async #admit(target: KubeObject): Promise<void> {
    const { definition, lifetime, signal } = this.#run;
    const { rollout, clock } = this.#pacing;
    const key = this.#key;
    signal.throwIfAborted();
    const cancel = clock.after(Math.min(LONGEST_PATIENCE, definition.timeout / 4), () =>
      rollout.places.refuse(key),
    );
    const isGranted = await new Promise<boolean>((resolve) => rollout.places.ask(key, resolve));
    cancel();
    signal.throwIfAborted();
    this.#answer = isGranted ? "granted" : "refused";
    if (isGranted) return;
    const message = `A change of ${describeObject(refOf(target))} ${this.#waits()}`;
    const interruption = new Interruption("waiting", AWAITS_ROLLOUT, message);
    // A handler may catch what is thrown, but an ended run can do no more.
    lifetime.interrupt(interruption);
    throw interruption;
  }

  #waits(): string {
    const { atOnce } = this.#pacing.rollout.options;
    return `waits its turn, since such changes reach ${atOnce === 1 ? "1 object" : `${atOnce} objects`} at a time`;
  }

  // The mark goes first, so that no restart is ever uncounted.
  #keepPlaceFor({ verb, kind, live }: IntendedWrite, { workloads, isReady }: Beforehand): Promise<void> {
    const id = placeOf(kind, keyOf(live));
    const wasReady = workloads.get(id) ?? standingOf(live)?.state === "ready";
    this.#hasRestarted = true;
    const store = (): Promise<void> =>
      this.#store("running", (place) =>
        // What did not work before may never, and must not block the rest.
        wasReady || place?.ready || place?.workloads.includes(id)
          ? awaiting(place ?? newPlace(new Date(), isReady), id, verb === "delete")
          : place,
      );
    return (this.#storing = this.#storing.then(store));
  }

  async #reviewPlace({ outcome }: Result): Promise<void> {
    const run = this.#run;
    const place = placeIn(run.subject.latest, run.identity);
    if (this.#answer === "granted" && !place) {
      // It has the first part of a change, and a later run may bring the restart that goes with it.
      const isReady = this.#beforehand?.isReady === true;
      const isRepeated = outcome === "conflict" || outcome === "cancelled" || run.dependencies.outdated;
      if (isRepeated || (isReady && outcome !== "ready"))
        await this.#store("closing", () => newPlace(new Date(), isReady));
    } else if (
      place &&
      !this.#hasRestarted &&
      !run.dependencies.outdated &&
      (await this.#isFree(place, outcome))
    ) {
      await this.#store("closing", () => undefined);
      this.#pacing.rollout.freed();
    }
  }

  async #isFree(place: Place, outcome: Result["outcome"]): Promise<boolean> {
    const awaited = awaitedBy(place, this.#run);
    const cached = awaited.flatMap(({ object }) => standingOf(object) ?? []);
    if (!isThrough(place, outcome, cached)) return false;
    // After a write whose answer was lost, the cache may still show the old version, which is ready.
    const client = this.#run.clients.for({ call: "finalizer" }, "closing");
    const live = awaited.map(({ kind, key }) => {
      const { name, namespace } = parseKey(key);
      return client.get(kind, name, { namespace }).catch(unlessForbidden);
    });
    return isThrough(place, outcome, (await Promise.all(live)).map(standingOf));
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
    if (observesGenerations(run) || !(this.#isAsked || (this.#mayBeNew && childrenOf(run).length > 0)))
      return;
    const stamp = isReady ? stampOf(this.#given) : UNSETTLED;
    await run.subject.edit("closing", (object) =>
      annotationEdits(object, specAnnotationOf(run.identity), stamp),
    );
    this.#pacing.edited.delete(run.state.uid);
  }
}

// A handler may be allowed to delete Pods, and not to read them.
function unlessForbidden(error: unknown): undefined {
  if (!(error instanceof ApiError) || error.code !== 403) throw error;
}
