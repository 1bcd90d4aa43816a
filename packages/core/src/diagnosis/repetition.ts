// Tells a hot loop and a fight from honest work. No I/O.
//
// Many runs prove nothing: a rollout of fifty Pods causes fifty, each with a new status. A loop is a run that
// writes because of what an earlier one wrote. That is cheap to notice, and only then is evidence gathered.
import type { ObjectRef, SourceLine } from "@trimtab/protocol/record";

/** One field that a run changed. */
export interface Evidence {
  readonly target: ObjectRef;
  /** Empty when the object had to be made again. */
  readonly path: string;
  /** Equal for equal values. */
  readonly value: string;
  /** Who had set the value that was replaced, unless we had. */
  readonly rival: string | undefined;
  readonly source: SourceLine | undefined;
}

/** The `value` of an object that the run itself deleted. */
export const DELETED = "deleted";

/** A run that wrote. Objects are named by any text that is equal for the same one. */
export interface WritingRun {
  readonly now: number;
  readonly written: readonly string[];
  /** The objects whose change caused it. */
  readonly changed: readonly string[];
  /** Whether it follows from an earlier run of its object, through other runs or a very short timer. */
  readonly isOwnEcho: boolean;
  /** Whether someone else edited its object. That explains new values, whatever else caused the run. */
  readonly isEdited: boolean;
  evidence(): readonly Evidence[];
}

/** A field that is written over and over. */
export interface Finding extends Evidence {
  readonly type: "hot-loop" | "fight";
  readonly count: number;
  readonly duration: number;
}

interface Tally {
  readonly type: Finding["type"] | undefined;
  readonly count: number;
  readonly since: number;
  readonly at: number;
  readonly value: string;
  readonly rival: string | undefined;
}

/** For each type: how many writes of one field prove it, and the longest pause between them. */
export const PROOF = { "hot-loop": { count: 10, pause: 2500 }, fight: { count: 3, pause: 30_000 } };
const ECHOES_TO_SUSPECT = 3;
const MOST_TALLIES = 50;

/** What one object's runs have been writing. */
export class Repetition {
  #written: readonly string[] = [];
  #echoes = 0;
  #at = -Infinity;
  #suspectUntil = -Infinity;
  #tallies: Map<string, Tally> | undefined;

  /** Whether the next run should gather evidence. */
  isSuspect(now: number): boolean {
    return now < this.#suspectUntil;
  }

  note(run: WritingRun): Finding[] {
    const { now, written, changed } = run;
    const repairs = changed.some((object) => written.includes(object));
    const echoes = run.isOwnEcho || changed.some((object) => this.#written.includes(object));
    const wasSuspect = this.isSuspect(now);
    if (now - this.#at > PROOF["hot-loop"].pause) this.#echoes = 0;
    if (!wasSuspect) this.#tallies = undefined;
    this.#written = written;
    this.#at = now;
    if (!repairs && !echoes) return [];
    if (repairs || ++this.#echoes >= ECHOES_TO_SUSPECT) this.#suspectUntil = now + PROOF.fight.pause;
    return wasSuspect ? run.evidence().flatMap((evidence) => this.#tally(evidence, run) ?? []) : [];
  }

  #tally(evidence: Evidence, { now, isEdited }: WritingRun): Finding | undefined {
    const { target, path, value } = evidence;
    const tallies = (this.#tallies ??= new Map<string, Tally>());
    const id = `${target.kind} ${target.namespace} ${target.name} ${path}`;
    const earlier = tallies.get(id);
    if (value === DELETED) {
      // It proves nothing, except that the next creation is nobody else's doing.
      if (earlier) tallies.set(id, { ...earlier, value });
      return undefined;
    }
    // Writing the same value again means that someone has undone it, though a removal does not say who.
    const isUndone = evidence.rival !== undefined || earlier?.value === value;
    const type = isUndone ? "fight" : earlier && !isEdited ? "hot-loop" : undefined;
    const goesOn =
      earlier && type && (earlier.type ?? type) === type && now - earlier.at <= PROOF[type].pause;
    const rival = evidence.rival ?? (goesOn ? earlier.rival : undefined);
    const tally: Tally = {
      type,
      count: goesOn ? earlier.count + 1 : 1,
      since: goesOn ? earlier.since : now,
      at: now,
      value,
      rival,
    };
    for (const [other, { at }] of tallies) if (now - at > PROOF.fight.pause) tallies.delete(other);
    if (earlier || tallies.size < MOST_TALLIES) tallies.set(id, tally);
    if (!type || tally.count < PROOF[type].count) return undefined;
    return { ...evidence, rival, type, count: tally.count, duration: now - tally.since };
  }
}
