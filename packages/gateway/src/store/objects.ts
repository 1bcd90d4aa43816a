import {
  type IgnoredChanges,
  type ObjectState,
  type RunSummary,
  subjectKey,
} from "@trimtab/protocol/messages";
import type { OperatorEvent, Related, RunRef, SubjectRef } from "@trimtab/protocol/record";
import type { History, Source } from "./history.ts";
import type { Tables } from "./tables.ts";

type Mutable<Value> = { -readonly [Field in keyof Value]: Value[Field] };

/** What is kept of an object whatever history has evicted. */
export class Tracked implements Source {
  gone = false;
  /** Its row, which changes in place. */
  subject: Mutable<ObjectState>;
  related: readonly Related[] = [];
  ignored: readonly IgnoredChanges[] = [];
  /** The run whose record shows the object best: the last to end. */
  lastRun: string | undefined;

  constructor(subject: SubjectRef) {
    this.subject = blank(subject);
  }
}

/** The objects of the running operator. */
export class Objects {
  readonly #tables: Tables;
  readonly #history: History;
  #live = new Map<string, Tracked>();
  /** Those of the start before this one. One that runs again gets its share of history back. */
  #former = new Map<string, Tracked>();
  /** Those that are gone while a run goes on, by its id. */
  readonly #leaving = new Map<string, Tracked>();

  constructor(tables: Tables, history: History) {
    this.#tables = tables;
    this.#history = history;
  }

  values(): Iterable<Tracked> {
    return this.#live.values();
  }

  /** The object that an event is about. Late news of one that is gone does not bring it back. */
  find(subject: SubjectRef, run = ""): Tracked {
    const found = this.#leaving.get(run) ?? this.#live.get(subjectKey(subject));
    return found ?? Object.assign(new Tracked(subject), { gone: true });
  }

  started(run: RunRef, time: number): Tracked {
    const tracked = this.#track(run);
    tracked.subject.running = { id: run.id, started: time };
    tracked.subject.next = undefined;
    return this.#publish(tracked);
  }

  ended(summary: RunSummary, time: number, related: readonly Related[] | undefined): Tracked {
    const { run, duration, attempt, outcome, reason, message, source, next } = summary;
    const tracked = this.find(run, run.id);
    const row = tracked.subject;
    this.#leaving.delete(run.id);
    tracked.lastRun = run.id;
    row.runs++;
    row.running = undefined;
    row.next = next && { cause: next.cause, at: time + next.delay };
    // A run that was cut short says nothing of the object's health.
    if (!row.last || (outcome !== "conflict" && outcome !== "cancelled")) {
      row.last = { id: run.id, ended: time, duration, attempt, outcome, reason, message, source };
    }
    if (related && !tracked.gone) {
      const children = related.filter(({ relation }) => relation === "child");
      tracked.related = related;
      row.children = children.length;
      row.readyChildren = children.filter(({ state }) => state === "ready").length;
    }
    return this.#publish(tracked);
  }

  ignored(event: Extract<OperatorEvent, { type: "ignored" }>): void {
    const tracked = this.#live.get(subjectKey(event));
    if (!tracked) return;
    const { reason, time, changed, paths } = event;
    const count = (tracked.ignored.find((earlier) => earlier.reason === reason)?.count ?? 0) + 1;
    const others = tracked.ignored.filter((earlier) => earlier.reason !== reason);
    tracked.ignored = others.concat({ reason, count, time, changed, paths });
  }

  pause(event: Extract<OperatorEvent, { type: "object" }>): Tracked {
    const paused = event.state === "paused";
    const tracked = paused ? this.#track(event) : this.find(event);
    Object.assign(tracked.subject, { paused, pause: event.pause });
    return this.#publish(tracked);
  }

  remove(subject: SubjectRef): Tracked {
    const tracked = this.find(subject);
    this.#live.delete(subjectKey(subject));
    this.#tables.delete("objects", subjectKey(subject));
    if (tracked.subject.running) this.#leaving.set(tracked.subject.running.id, tracked);
    this.#retire(tracked);
    return tracked;
  }

  /** Forgets what the last start said. */
  restart(): void {
    for (const tracked of this.#former.values()) this.#retire(tracked);
    this.#former = this.#live;
    this.#live = new Map();
    this.#leaving.clear();
  }

  #track(subject: SubjectRef): Tracked {
    const key = subjectKey(subject);
    let tracked = this.#live.get(key);
    if (tracked) return tracked;
    tracked = this.#former.get(key);
    if (tracked) Object.assign(tracked, new Tracked(subject));
    else tracked = new Tracked(subject);
    this.#former.delete(key);
    this.#live.set(key, tracked);
    return tracked;
  }

  #publish(tracked: Tracked): Tracked {
    if (!tracked.gone)
      this.#tables.set("objects", subjectKey(tracked.subject), tracked.subject, tracked.subject);
    return tracked;
  }

  #retire(tracked: Tracked) {
    tracked.gone = true;
    // Its entries keep it in memory, and the budget does not count this list.
    tracked.related = [];
    this.#history.retire(tracked);
  }
}

function blank({ controller, object }: SubjectRef): ObjectState {
  return {
    controller,
    object,
    running: undefined,
    last: undefined,
    next: undefined,
    paused: false,
    pause: undefined,
    runs: 0,
    children: 0,
    readyChildren: 0,
  };
}
