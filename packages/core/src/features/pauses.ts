// Objects with the annotation that pauses them. The annotation alone decides, so a pause outlasts this process.
// What is kept here is only what has been told of each pause, and the causes that have piled up during it.
import type { Cause, PauseInfo } from "@trimtab/protocol/record";
import { EVERYWHERE, keyOf, parseKey } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import type { ControllerHooks } from "../controller/hooks.ts";
import type { Feature, Loop } from "../controller/loop.ts";
import { PAUSED_ANNOTATION } from "../definition/identity.ts";
import { Interruption } from "../definition/outcome.ts";
import { NO_REASON, pauseOf } from "../definition/paused.ts";
import { safeText } from "../events/serialize.ts";
import { equal } from "../json/value.ts";
import { mergeCause } from "../queue/cause.ts";
import { endJob, type Job, Queue } from "../queue/queue.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { ReconcileState } from "../run/state.ts";
import { acknowledge } from "./pausing/acknowledge.ts";
import { LONGEST_REASON_BYTES, pauseConditionOf } from "./pausing/condition.ts";
import { paused, pausedWriters } from "./pausing/gate.ts";

/** Keeps a controller from running its paused objects. Its cluster needs `refusePausedWrites`. */
export const pauses: Feature = (loop) => new Pauses(loop);

/** One pause, until its end has been acknowledged. */
interface Pause {
  readonly state: ReconcileState;
  readonly causes: Cause[];
  /** What plugins were last told. Absent once the annotation has gone. */
  told?: PauseInfo | undefined;
  generation?: number | undefined;
  /** Whether this process has seen a change of it that the cluster has no Event for yet. */
  isNews: boolean;
}

class Pauses implements ControllerHooks {
  readonly #loop: Loop;
  readonly #pauses = new Map<string, Pause>();
  // Someone waits for an acknowledgement, so it does not queue behind the other objects' runs.
  readonly #acknowledgements: Queue;

  constructor(loop: Loop) {
    const { clock, definition } = loop.host;
    const { concurrency, backoff } = definition;
    this.#loop = loop;
    this.#acknowledgements = new Queue({ clock, concurrency, backoff, run: (job) => void this.#take(job) });
  }

  begun(): void {
    for (const object of this.#loop.selection.matching.inNamespace(EVERYWHERE))
      if (isMarked(object)) this.#notice(keyOf(object), object, false);
    this.#acknowledgements.open();
  }

  suspended(): void {
    this.#acknowledgements.suspend();
  }

  stopping(): void {
    this.#acknowledgements.close();
  }

  changed({ key, current, source }: Change<unknown>): void {
    const loop = this.#loop;
    // Only the metadata of a deselected object is watched, without annotations, so its turn asks the server.
    const isDeselected = loop.selection.isDeselected(key);
    if (!isDeselected && !this.#pauses.has(key) && !(current && isMarked(current))) return;
    // A controller that is stopping still has runs to cut short.
    if (!loop.isRunning && loop.runsOf(key).length === 0) return;
    if (isDeselected) this.#acknowledgements.add(key, { type: "edited" });
    else this.#notice(key, loop.selection.matching.get(key), source === "watch");
  }

  // The run of an object that stops matching may finish, and the watch does not show the edit that may have paused it.
  left({ metadata: { name, namespace, uid } }: KubeObject, { key }: Change<unknown>): void {
    const { cluster, definition } = this.#loop.host;
    const runs = definition.selector ? this.#loop.runsOf(key) : [];
    if (runs.length === 0) return;
    cluster.reader.get(definition.kind, name, { namespace }).then(
      (live) => {
        if (live?.metadata.uid !== uid || pauseOf(live) === undefined) return;
        for (const run of runs) {
          pausedWriters.add(run.state);
          run.interrupt(paused());
        }
      },
      // Then the run ends as it would have.
      () => undefined,
    );
  }

  forgot(key: string): void {
    const pause = this.#pauses.get(key);
    if (!pause) return;
    this.#pauses.delete(key);
    this.#acknowledgements.forget(key);
    this.#loop.host.faults.clear(pause);
  }

  intercept(job: Job, answer?: KubeObject): boolean {
    const object = answer ?? this.#loop.selection.matching.get(job.key);
    // The answer to a request can show a pause before the watch does.
    if (object && isMarked(object) && !this.#pauses.get(job.key)?.told)
      this.#notice(job.key, object, !answer);
    const pause = this.#pauses.get(job.key);
    if (!pause) return false;
    const subject = this.#loop.subjectOf(job.key, pause.state.uid);
    for (const cause of job.causes.filter((each) => !isPausing(each))) {
      const { type, object: changed, paths } = cause;
      if (type !== "startup" && type !== "takeover") mergeCause(pause.causes, cause);
      if (!pause.told || !(changed ?? paths)) continue;
      const what = { ...(changed && { changed }), ...(paths && { paths }) };
      this.#loop.host.events.emit({ type: "ignored", ...subject, reason: "paused", ...what });
    }
    endJob(job);
    return true;
  }

  #notice(key: string, object: KubeObject | undefined, isNews: boolean): void {
    if (this.#observe(key, object, isNews)) this.#acknowledgements.add(key, { type: "edited" });
  }

  // Takes in an object as it now is, and says whether the cluster may have to be told something.
  #observe(key: string, object: KubeObject | undefined, isNews: boolean): boolean {
    const loop = this.#loop;
    const known = this.#pauses.get(key);
    if (known && known.state.uid !== object?.metadata.uid) loop.forget(key, false);
    if (!object || !(this.#pauses.has(key) || isMarked(object))) return false;
    const { uid, generation } = object.metadata;
    const state = loop.stateOf(key, uid);
    const pause = this.#pauses.get(key) ?? { state, causes: [], isNews: false };
    const info = this.#infoOf(key, object);
    const isEdited = pause.generation !== generation;
    pause.generation = generation;
    // Without `info` there is a condition to remove. One that someone else removes is not put back, lest we fight.
    if (equal(info, pause.told)) return !info || isEdited;

    this.#pauses.set(key, pause);
    pause.told = info;
    pause.isNews ||= isNews;
    if (info) {
      pausedWriters.add(state);
      void loop.halt(key, paused());
    }
    const news = info ? ({ state: "paused", pause: info } as const) : ({ state: "resumed" } as const);
    loop.host.events.emit({ type: "object", ...loop.subjectOf(key, uid), ...news });
    return true;
  }

  #infoOf(key: string, object: KubeObject): PauseInfo | undefined {
    const reason = pauseOf(object);
    if (reason === undefined) return undefined;
    const { redactor } = this.#loop.host.events;
    return {
      ...(reason !== NO_REASON && { reason: safeText(reason, redactor, LONGEST_REASON_BYTES) }),
      ...(object.metadata.deletionTimestamp && !this.#isLetGo(key) && { holdsDeletion: true }),
    };
  }

  // Whether the object is being deleted, and does not wait for this controller.
  #isLetGo(key: string): boolean {
    const { selection } = this.#loop;
    return !selection.due(key) && !selection.isDeselected(key);
  }

  async #take(job: Job): Promise<void> {
    const { key } = job;
    const { faults, cluster } = this.#loop.host;
    let ending: "over" | "failed" = "over";
    try {
      await this.#acknowledge(key);
      faults.clear(this.#pauses.get(key));
    } catch (error) {
      if (!(error instanceof Interruption) && !cluster.closing.aborted) ending = "failed";
      if (ending === "failed" && this.#pauses.has(key)) faults.report(this.#pauses.get(key), error as Error);
    }
    endJob(job, ending);
  }

  async #acknowledge(key: string): Promise<void> {
    const loop = this.#loop;
    const answer = loop.selection.isDeselected(key) ? await this.#ask(key) : undefined;
    const pause = this.#pauses.get(key);
    // The condition tells people that the run has ended.
    if (pause) await loop.halt(key, paused());
    const object = loop.selection.matching.get(key) ?? answer;
    const { told, isNews = false } = pause ?? {};
    try {
      if (object && loop.isRunning && !this.#isLetGo(key))
        await acknowledge(loop.host, object, { isNews, writer: pause?.state ?? this });
      if (pause && pause.told === told) pause.isNews = false;
    } finally {
      // A status that cannot be written must not keep the object from running.
      if (pause && !told && !pause.told && this.#pauses.get(key) === pause) this.#release(key, pause);
    }
  }

  async #ask(key: string): Promise<KubeObject | undefined> {
    const { host, selection } = this.#loop;
    const { namespace, name } = parseKey(key);
    const answer = await host.cluster.reader.get(host.definition.kind, name, { namespace });
    const isCurrent =
      selection.isDeselected(key) && selection.get(key)?.metadata.uid === answer?.metadata.uid;
    if (!isCurrent || !this.#loop.isRunning) return undefined;
    this.#observe(key, answer, this.#pauses.has(key));
    return answer;
  }

  #release(key: string, pause: Pause): void {
    this.#pauses.delete(key);
    this.#loop.host.faults.clear(pause);
    pausedWriters.delete(pause.state);
    pause.state.resumedAt = Date.now();
    for (const cause of [{ type: "resumed" } as const, ...pause.causes]) this.#loop.queue.add(key, cause);
  }
}

function isMarked(object: KubeObject): boolean {
  return pauseOf(object) !== undefined || pauseConditionOf(object) !== undefined;
}

// The edit that only sets or removes the annotation is not one that the object has missed.
function isPausing({ type, paths }: Cause): boolean {
  // An object's only annotation comes and goes with the whole map.
  const isOfPause = (path: string): boolean =>
    path === "metadata.annotations" || path.includes(PAUSED_ANNOTATION);
  return type === "edited" && paths?.every(isOfPause) === true;
}
