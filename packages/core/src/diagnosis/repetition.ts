// Tells a hot loop and a fight from honest work. No I/O.
//
// Many runs prove nothing: a rollout of fifty Pods causes fifty, each with a new status. A turn of a loop is a run that
// writes again the very object whose last write led to it. That is cheap to notice, and only then is evidence gathered.
import type { ObjectRef, SourceLine } from "@trimtab/protocol/record";
import { extended } from "../json/value.ts";
import { type Descent, LONGEST_ANSWER } from "./chain.ts";

/** One field that a run changed. */
export interface Evidence {
  /** The object, by `idOf`. Unlike `target` and `path`, it is not redacted, and is never shown. */
  readonly id: string;
  readonly target: ObjectRef;
  /** Empty when the object had to be made again. */
  readonly path: string;
  /** Equal for equal values. */
  readonly value: string;
  /** A `step` differs from the old value only in a small number, as progress does. */
  readonly shape: "time" | "step" | "other";
  /** Who had set the value that was replaced, unless we had. */
  readonly rival: string | undefined;
  readonly source: SourceLine | undefined;
}

/** The `value` of an object that the run itself deleted. */
export const DELETED = "deleted";

/** A run that has ended. Objects are named by `idOf`. */
export interface ObservedRun extends Descent {
  readonly now: number;
  /** When it was asked for. */
  readonly queuedAt: number;
  /** What its handler wrote. */
  readonly written: readonly string[];
  /** Its own object, whose status may have been written too. Absent if nothing at all was written. */
  readonly status: string | undefined;
  /** The delay of the timer that caused it, if one did. */
  readonly timer: number | undefined;
  readonly outcome: "ready" | "unfinished" | "cut-short";
  evidence(): readonly Evidence[];
}

/** A field that is written over and over. */
export interface Finding extends Evidence {
  readonly type: "hot-loop" | "fight";
  readonly count: number;
  readonly duration: number;
  /** The time that its last turn took. */
  readonly pause: number;
}

interface Tally {
  readonly type: Finding["type"] | undefined;
  readonly count: number;
  readonly points: number;
  readonly since: number;
  readonly at: number;
  readonly value: string;
  readonly rival: string | undefined;
  /** Whether it is the first write seen, which belongs to whatever the second turns out to be. */
  readonly isFirst: boolean;
  /** Whether a run that leaves the field alone speaks against a loop. */
  readonly isFragile: boolean;
}

// A turn that honest work could explain earns a tenth of the points, so 100 of those prove what 10 others do.
const POINTS = { turn: 10, doubtfulTurn: 1 };
const PROOF = { "hot-loop": 10 * POINTS.turn, fight: 3 * POINTS.turn };
const HURRIED = 1000;
const CALM_RUNS_TO_CLEAR = 20;
const MOST_TALLIES = 50;

/** What one object's runs have been writing. */
export class Repetition {
  #written: readonly string[] = [];
  /** Present while the object is suspect. */
  #tallies: Map<string, Tally> | undefined;
  #suspectedAt = -Infinity;
  #calmRuns = 0;

  /** Whether the next run should gather evidence. */
  get isSuspect(): boolean {
    return this.#tallies !== undefined;
  }

  /** Takes in every run, and gives what this one has proved, or proved again. */
  note(run: ObservedRun): Finding | undefined {
    const { now, written, status, changed, timer } = run;
    // A run that changes what it relied on is repeated by a timer of no length.
    const through = timer === 0 ? [...run.through, ...this.#written] : run.through;
    const hurried = timer !== undefined && timer < HURRIED ? this.#written : [];
    const tallies = this.#tallies;
    const finding = tallies && weigh(tallies, extended(run, { through }), hurried);
    if (written.length > 0) this.#written = written;
    const repeats = written.some(
      (id) => through.includes(id) || changed.includes(id) || hurried.includes(id),
    );
    if (repeats || (status !== undefined && through.includes(status))) {
      this.#tallies ??= new Map();
      this.#suspectedAt = now;
      this.#calmRuns = 0;
    } else if (++this.#calmRuns >= CALM_RUNS_TO_CLEAR && run.queuedAt - this.#suspectedAt > LONGEST_ANSWER) {
      this.#tallies = undefined;
    }
    return finding;
  }
}

function weigh(
  tallies: Map<string, Tally>,
  run: ObservedRun,
  hurried: readonly string[],
): Finding | undefined {
  const { now, through, edited } = run;
  const hasWritten = run.status !== undefined;
  const isNewChain = edited === "itself" || (hasWritten && through.length + hurried.length === 0);
  const untouched = new Set(tallies.keys());
  for (const [field, tally] of isNewChain ? tallies : [])
    if (tally.type === "hot-loop") tallies.set(field, { ...tally, type: undefined, count: 0, points: 0 });

  const findings: Finding[] = [];
  for (const evidence of hasWritten ? run.evidence() : []) {
    const field = `${evidence.id} ${evidence.path}`;
    const earlier = tallies.get(field);
    const isFirstWrite = untouched.delete(field);
    if (evidence.value === DELETED || (earlier && !isFirstWrite && evidence.path)) {
      // It proves nothing, except that the next value is nobody else's doing.
      if (earlier) tallies.set(field, { ...earlier, value: evidence.value });
      continue;
    }
    const tally = tallyOf(evidence, earlier, run, hurried);
    if (earlier || makeRoom(tallies)) tallies.set(field, tally);
    const { type, points, count, since, rival } = tally;
    if (type && earlier && points >= PROOF[type])
      findings.push({ ...evidence, rival, type, count, duration: now - since, pause: now - earlier.at });
  }

  for (const [field, tally] of run.outcome === "cut-short" ? [] : tallies)
    if (tally.isFragile && untouched.has(field)) tallies.set(field, { ...tally, points: tally.points / 2 });

  // In a fight the status changes too, and that is not the news. In a loop, the first field is likely the root.
  const closesCircle = findings.some(
    ({ id, path }) => through.includes(id) || (!path && hurried.includes(id)),
  );
  return findings.find(({ type }) => type === "fight") ?? (closesCircle ? findings[0] : undefined);
}

function tallyOf(
  evidence: Evidence,
  earlier: Tally | undefined,
  run: ObservedRun,
  hurried: readonly string[],
): Tally {
  const { value, path, shape } = evidence;
  const type = typeOf(evidence, earlier, run, hurried);
  const isLate = type === "fight" && run.queuedAt - (earlier?.at ?? 0) > LONGEST_ANSWER;
  const kept = type && (earlier?.type === type || earlier?.isFirst) && !isLate ? earlier : undefined;
  const mayBeProgress = shape === "step" && !(run.isProven && run.outcome === "ready");
  const isDoubtful = type === "hot-loop" && shape !== "time" && (mayBeProgress || run.edited !== undefined);
  const worth = isDoubtful ? POINTS.doubtfulTurn : POINTS.turn;
  return {
    type,
    count: (kept?.count ?? 0) + 1,
    points: ((kept?.isFirst ? worth : kept?.points) ?? 0) + worth,
    since: kept?.since ?? run.now,
    at: run.now,
    value,
    rival: evidence.rival ?? kept?.rival,
    isFirst: earlier === undefined && type === undefined,
    // A value that the object's status decides stays put when that status does. A time does so within its second.
    isFragile: type === "hot-loop" && !run.isProven && path !== "" && shape !== "time",
  };
}

function typeOf(
  { id, path, value, rival }: Evidence,
  earlier: Tally | undefined,
  { through, changed, edited }: ObservedRun,
  hurried: readonly string[],
): Tally["type"] {
  // Writing the same value again means that someone has undone it, though a removal does not say who.
  if (rival !== undefined || earlier?.value === value)
    return changed.includes(id) || through.includes(id) ? "fight" : undefined;
  // A timer may be meant to write a fresh value, but not to make and delete the same object without a pause.
  const isTurn = through.length > 0 || (!path && hurried.includes(id));
  return earlier && isTurn && edited !== "itself" ? "hot-loop" : undefined;
}

// Fields that come and go must not crowd out one that loops.
function makeRoom(tallies: Map<string, Tally>): boolean {
  if (tallies.size < MOST_TALLIES) return true;
  const newest = Math.max(...[...tallies.values()].map(({ at }) => at));
  for (const [field, { at }] of tallies) if (newest - at > LONGEST_ANSWER) return tallies.delete(field);
  return false;
}
