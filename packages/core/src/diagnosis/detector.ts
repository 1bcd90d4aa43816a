// Looks at each run that ends for what is wrong beyond that run: hot loops, fights, timeouts and stuck finalizers.
import type { Cause, Diagnosis, RunRef } from "@trimtab/protocol/record";
import { idOf } from "../cache/key.ts";
import type { Change } from "../cache/overlay.ts";
import type { Write } from "../cache/write.ts";
import { extended } from "../json/value.ts";
import type { Job } from "../queue/queue.ts";
import type { Clock } from "../time/clock.ts";
import { Chain, type Descent, LONGEST_ANSWER } from "./chain.ts";
import type { Diagnoses } from "./diagnoses.ts";
import { type EndedRun, repeated, stuck, timedOut } from "./wording.ts";
import { evidenceIn } from "./evidence.ts";
import { type Finding, Repetition } from "./repetition.ts";
import type { Symptom } from "./shared-diagnoses.ts";
import { sightingOf } from "./sighting.ts";

/** What is remembered of one object, for as long as it lives. */
export interface DetectorState {
  readonly uid: string;
  chain?: Chain;
  repetition?: Repetition;
  /** The delay of the timer that its last run set. */
  timer?: number | undefined;
  /** Whether a timeout or a stuck finalizer of it may stand or be expected. */
  diagnosed?: boolean;
  /** When its last pause ended. A deletion has waited for `finalize` only since then. */
  resumedAt?: number;
}

interface Beginning {
  readonly chain: Chain;
  readonly descent: Descent;
  readonly queuedAt: number;
  readonly timer: number | undefined;
}

const SHARED = ["hot-loop", "fight"] as const;
// A loop or a fight is over when it has missed a few turns, and at least this much time has passed.
const LASTING = { "hot-loop": 10_000, fight: 10_000 + LONGEST_ANSWER };
const MISSED_TURNS = 3;

/** One for each started operator, since a loop can pass through several controllers. */
export class Detector {
  /** Features raise theirs here too. */
  readonly diagnoses: Diagnoses;
  readonly #clock: Clock;
  readonly #running = new WeakMap<RunRef, Beginning>();

  constructor(diagnoses: Diagnoses, clock: Clock) {
    this.diagnoses = diagnoses;
    this.#clock = clock;
  }

  /** A change has asked for a run of an object. */
  noteChange(state: DetectorState, type: Cause["type"], change: Change<Write>, cluster?: string): void {
    const writer: Partial<DetectorState> | undefined = change.writes.find(
      (write) => write.run && write.likelyMade(change),
    )?.writer;
    state.chain?.hear(sightingOf(change, type === "child", cluster), writer?.chain);
  }

  /** A run begins. The calls that follow must name it by the same `run`. */
  begin(state: DetectorState, run: RunRef, { causes, queuedFor }: Pick<Job, "causes" | "queuedFor">): void {
    const chain = (state.chain ??= new Chain(run.controller, state.uid));
    const queuedAt = this.#clock.now() - queuedFor;
    const timer = causes.some(({ type }) => type === "timer") ? state.timer : undefined;
    this.#running.set(run, { chain, descent: chain.begin(idOf(run.object), queuedAt), queuedAt, timer });
  }

  /** Whether an object's next run should be traced, even if no plugin listens. */
  wantsEvidence(state: DetectorState): boolean {
    return state.diagnosed === true || state.repetition?.isSuspect === true;
  }

  /** Called before a run's first write, whose effects may start other runs before it ends. */
  noteLineage(run: RunRef, causes: readonly Cause[]): void {
    this.#running.get(run)?.chain.write(causes.some(({ type }) => type === "retry"));
  }

  examine(state: DetectorState, ended: EndedRun): void {
    const { run, outcome, reason, next, deleting, controller } = ended;
    const timeoutId = diagnosisId(run.controller, state, "timeout");
    const isTimeout = reason === "Timeout" && outcome === "failed";
    if (isTimeout) this.diagnoses.raise(timedOut(timeoutId, ended));
    else if (state.diagnosed) this.diagnoses.end(timeoutId);

    const stuckId = diagnosisId(run.controller, state, "stuck-finalizer");
    // A run that was cut short says nothing either way.
    const isCutShort = outcome === "cancelled" || outcome === "conflict";
    const lingers = deleting !== undefined && outcome !== "finalized" && !isCutShort;
    if (lingers) {
      const since = Math.max(Date.parse(deleting), state.resumedAt ?? 0);
      const delay = since + 2 * controller.timeout - Date.now();
      this.diagnoses.expect(
        stuckId,
        Math.max(0, delay),
        stuck(stuckId, { ...ended, trace: undefined }, ended.trace?.last),
      );
    } else if (state.diagnosed && !isCutShort) {
      this.diagnoses.end(stuckId);
    }
    if (!isCutShort && (state.diagnosed || isTimeout || lingers)) state.diagnosed = isTimeout || lingers;

    this.#examineWrites(state, ended, isCutShort);
    state.timer = next?.cause === "timer" ? next.delay : undefined;
  }

  /** Ends the diagnoses of an object that is gone. */
  forget(controller: string, state: DetectorState): void {
    for (const type of SHARED) this.diagnoses.shared[type].leave(state);
    for (const type of ["stuck-finalizer", "timeout"] as const)
      this.diagnoses.end(diagnosisId(controller, state, type));
  }

  #examineWrites(state: DetectorState, ended: EndedRun, isCutShort: boolean): void {
    const { run, outcome, trace, controller, redactor } = ended;
    const beginning = this.#running.get(run);
    if (!beginning) return;
    const { chain, descent, queuedAt, timer } = beginning;
    const now = this.#clock.now();
    const targets = ended.written ?? [];
    chain.end(now, targets, outcome === "conflict");
    const finding = (state.repetition ??= new Repetition()).note(
      extended(descent, {
        // A slow run repairs what was changed after it began.
        changed: [...descent.changed, ...targets.filter((id) => chain.hasHeard(id))],
        now,
        queuedAt,
        timer,
        written: targets,
        status: ended.written && idOf(run.object),
        outcome: isCutShort ? "cut-short" : outcome === "ready" ? "ready" : "unfinished",
        evidence: () => (trace ? evidenceIn(trace, controller.fieldManager, redactor) : []),
      }),
    );
    for (const type of SHARED)
      this.diagnoses.shared[type].note(
        state,
        finding?.type === type ? symptomOf(finding, ended, descent) : undefined,
      );
  }
}

function diagnosisId(controller: string, { uid }: { uid: string }, type: Diagnosis["type"]): string {
  return `${type}/${controller}/${uid}`;
}

function symptomOf(finding: Finding, { run, isBusy }: EndedRun, { partners }: Descent): Symptom {
  const { type, target, path, source, rival, pause } = finding;
  // A path may hold the object's name, so the line says better which fault it is. A loop through several of our
  // controllers has a line in each.
  const place = source ? `${source.file}:${source.line}` : path;
  const fault =
    type === "hot-loop" && partners.length > 0
      ? [run.controller, ...partners].sort()
      : [run.controller, target.kind, place, rival];
  return {
    fault: JSON.stringify(fault),
    pause,
    lasting: Math.max(LASTING[type], MISSED_TURNS * pause),
    isBusy,
    describe: (id) => repeated(id, run, finding),
  };
}
