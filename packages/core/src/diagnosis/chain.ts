// Follows an object's writes to the runs that they cause. No I/O.
//
// A link through one of our own controllers is proven, because a change names the write that made it. A link through
// anyone else's is inferred: the object that we wrote has changed again, and soon. Only the wait for that answer is
// timed. How long a run takes, or waits in the queue, plays no part.
import type { Sighting } from "./sighting.ts";

/** A run of one object wrote `via`. */
interface Link {
  readonly controller: string;
  readonly uid: string;
  readonly via: string;
}

/** What has happened to one object since the last run began. */
interface News {
  /** The writes of ours that led to it, the latest first. */
  lineage: readonly Link[];
  /** Whether its content was changed by our other runs, or by someone else. */
  editedBy: "us" | "others" | undefined;
  /** Whether it changed in a way that its controller, or another, may have answered a write with. */
  mayAnswer: boolean;
  acknowledges: boolean;
}

/** How a run follows from the earlier runs of its object. Objects are named by `idOf`. */
export interface Descent {
  /** The objects that those runs wrote, and whose change has led to this run. */
  readonly through: readonly string[];
  /** Whether it has come by our own writes alone. */
  readonly isProven: boolean;
  /** The other controllers of ours that it has passed through. */
  readonly partners: readonly string[];
  /** The objects whose change caused it. */
  readonly changed: readonly string[];
  /** What was edited from outside the chain, which would explain new values. */
  readonly edited: "itself" | "another" | undefined;
}

/** The longest that someone else may take to answer a write, unless the answer says which write it is to. */
export const LONGEST_ANSWER = 30_000;
const MOST_NEWS = 50;
const MOST_LINKS = 16;
const NONE: readonly never[] = [];
const NO_DESCENT: Descent = {
  through: NONE,
  isProven: false,
  partners: NONE,
  changed: NONE,
  edited: undefined,
};

/** What one object has written, and what has come of that. */
export class Chain {
  readonly #controller: string;
  readonly #uid: string;
  /** For the next run, and for the one in progress. */
  #news: Map<string, News> | undefined;
  #taken: Map<string, News> | undefined;
  /** What led to the run in progress, and to the last one that wrote. */
  #origins: readonly Link[] = NONE;
  #lineage: readonly Link[] = NONE;
  #written: readonly string[] = NONE;
  #wroteAt = -Infinity;

  constructor(controller: string, uid: string) {
    this.#controller = controller;
    this.#uid = uid;
  }

  /** A change has asked for a run. `writer` is the chain of the object whose run made it, if one did. */
  hear({ id, isEdit, mayAnswer, acknowledges }: Sighting, writer: Chain | undefined): void {
    const all = (this.#news ??= new Map<string, News>());
    const room = writer || this.#written.includes(id) ? 3 * MOST_NEWS : MOST_NEWS;
    if (!all.has(id) && all.size >= room) return;
    const news = all.get(id) ?? { lineage: NONE, editedBy: undefined, mayAnswer: false, acknowledges: false };
    all.set(id, news);
    news.mayAnswer ||= mayAnswer;
    news.acknowledges ||= acknowledges;
    if (isEdit && news.editedBy !== "others") news.editedBy = writer ? "us" : "others";
    // Of several ways here, the one that closes a circle is kept.
    if (writer && !news.lineage.some((link) => this.#isOwn(link))) news.lineage = writer.#lineageVia(id);
  }

  /** Whether an object has been edited since the run in progress began. A new status is only its controller's answer. */
  hasHeard(id: string): boolean {
    return this.#news?.get(id)?.editedBy !== undefined;
  }

  /** A run of the object `self` begins. It was asked for at `queuedAt`. */
  begin(self: string, queuedAt: number): Descent {
    const taken = (this.#taken = this.#news);
    this.#news = undefined;
    this.#origins = NONE;
    if (!taken) return NO_DESCENT;
    const isSoon = queuedAt - this.#wroteAt <= LONGEST_ANSWER;
    const through: string[] = [];
    const circles: Link[] = [];
    const others: Link[] = [];
    let isProven = false;
    let edited: Descent["edited"];
    for (const [id, { lineage, editedBy, mayAnswer, acknowledges }] of taken) {
      const own = lineage.findIndex((link) => this.#isOwn(link));
      const isAnswer = mayAnswer && (isSoon || acknowledges) && this.#written.includes(id);
      if (own >= 0) {
        isProven = true;
        through.push(...lineage.filter((link) => this.#isOwn(link)).map(({ via }) => via));
        circles.push(...lineage.slice(0, own));
      } else {
        others.push(...lineage);
      }
      if (isAnswer) {
        through.push(id);
        others.push(...this.#lineage);
      }
      const isOutside = editedBy === "others" || (editedBy === "us" && own < 0);
      if (isOutside && id === self) edited = "itself";
      else if (isOutside && !isAnswer) edited ??= "another";
    }
    // What a user's edit causes is the user's doing, whatever else arrived with it.
    if (taken.get(self)?.editedBy !== "others") this.#origins = distinct([...circles, ...others]);
    const partners = new Set(circles.map(({ controller }) => controller));
    partners.delete(this.#controller);
    return { through, isProven, partners: [...partners], changed: [...taken.keys()], edited };
  }

  /** The run is about to write, and may start other runs before it ends. A retry has the origins of the run before. */
  write(isRetry: boolean): void {
    if (!isRetry || this.#origins.length > 0) this.#lineage = this.#origins;
  }

  /** The run has ended. One that `isRepeated`, having lost a race, hands its causes on to the next. */
  end(now: number, written: readonly string[], isRepeated: boolean): void {
    if (isRepeated && this.#taken)
      this.#news = new Map([...this.#taken, ...(this.#news ?? [])].slice(-3 * MOST_NEWS));
    this.#taken = undefined;
    if (written.length === 0) return;
    this.#written = written;
    this.#wroteAt = now;
  }

  #lineageVia(via: string): readonly Link[] {
    return [{ controller: this.#controller, uid: this.#uid, via }, ...this.#lineage];
  }

  #isOwn({ controller, uid }: Link): boolean {
    return uid === this.#uid && controller === this.#controller;
  }
}

function distinct(links: readonly Link[]): readonly Link[] {
  return links.length === 0 ? NONE : [...new Set(links)].slice(0, MOST_LINKS);
}
