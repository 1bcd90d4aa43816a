import {
  type EventOf,
  type IgnoredChanges,
  type ObjectState,
  type RunSummary,
  subjectKey,
} from "@trimtab/protocol/messages";
import type { OperatorEvent, Related, RunRef, SubjectRef } from "@trimtab/protocol/record";
import type { Owner } from "./fair-buffer.ts";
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
  /** Whether its latest run follows a failure, and has not ended in another way. */
  isRetrying = false;
  #retries: { gone: boolean } | undefined;

  constructor(subject: SubjectRef) {
    this.subject = blank(subject);
  }

  /** Retries have a share of history of their own, or they would push out the run that first failed. */
  get payer(): Owner {
    return this.isRetrying && !this.gone ? (this.#retries ??= { gone: false }) : this;
  }

  /** Marks it as gone, and gives all who paid for its history. */
  retire(): Owner[] {
    this.gone = true;
    // Its entries keep it in memory, and the budget does not count this list.
    this.related = [];
    return this.#retries ? [this, Object.assign(this.#retries, { gone: true })] : [this];
  }
}

/** The objects of the running operator. */
export class Objects {
  readonly #tables: Tables;
  readonly #history: History;
  #live = new Map<string, Tracked>();
  /** Those of the start or the term as leader before this one. One that runs again gets its share of history back. */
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
    const key = subjectKey(subject);
    const found = this.#leaving.get(run) ?? this.#live.get(key) ?? this.#former.get(key);
    return found ?? Object.assign(new Tracked(subject), { gone: true });
  }

  /** The runs in progress, the latest first. */
  running(): RunRef[] {
    return [...this.#live.values(), ...this.#leaving.values()]
      .flatMap(({ subject: { controller, object, running } }) =>
        running ? { controller, object, ...running } : [],
      )
      .sort((a, b) => b.started - a.started)
      .map(({ controller, object, id }) => ({ controller, object, id }));
  }

  /** As `ended`, for a run whose start may have been evicted. */
  restored(summary: RunSummary, time: number): Tracked {
    if (!this.#leaving.has(summary.run.id)) this.#track(summary.run);
    return this.ended(summary, time, undefined);
  }

  started(run: RunRef, time: number): Tracked {
    const tracked = this.#track(run);
    tracked.subject.running = { id: run.id, started: time };
    tracked.subject.next = undefined;
    tracked.isRetrying = tracked.subject.last?.outcome === "failed";
    return this.#publish(tracked);
  }

  ended(summary: RunSummary, time: number, related: readonly Related[] | undefined): Tracked {
    const { run, handler, duration, attempt, outcome, reason, message, source, next } = summary;
    const tracked = this.find(run, run.id);
    const row = tracked.subject;
    this.#leaving.delete(run.id);
    tracked.lastRun = run.id;
    row.runs++;
    row.running = undefined;
    row.next = next && { cause: next.cause, at: time + next.delay };
    // A run that was cut short says nothing of the object's health.
    if (!row.last || (outcome !== "conflict" && outcome !== "cancelled")) {
      const { last } = row;
      const isSame = last?.outcome === outcome && last.reason === reason && last.handler === handler;
      const first = isSame ? (last.first ?? { id: last.id, ended: last.ended }) : undefined;
      row.last = {
        id: run.id,
        ended: time,
        handler,
        duration,
        attempt,
        outcome,
        reason,
        message,
        source,
        first,
      };
      tracked.isRetrying = isSame && outcome === "failed";
    }
    if (related && !tracked.gone) {
      tracked.related = related;
      Object.assign(row, countChildren(related));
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

  changed(event: EventOf<"object">): Tracked {
    const { state, pause, deleting } = event;
    if (state === "gone") return this.#remove(event);
    const tracked = state === "resumed" ? this.find(event) : this.#track(event);
    if (state === "deleting") tracked.subject.deleting = deleting;
    if (state === "paused" || state === "resumed")
      Object.assign(tracked.subject, { paused: state === "paused", pause });
    return this.#publish(tracked);
  }

  /** Drops every row. The objects may well exist, and their history stays theirs. */
  forget(): void {
    if (this.#live.size === 0) return;
    for (const key of this.#live.keys()) this.#tables.delete("objects", key);
    for (const tracked of this.#former.values()) this.#retire(tracked);
    this.#former = this.#live;
    this.#live = new Map();
    this.#leaving.clear();
  }

  #remove(subject: SubjectRef): Tracked {
    const tracked = this.find(subject);
    this.#live.delete(subjectKey(subject));
    this.#former.delete(subjectKey(subject));
    this.#tables.delete("objects", subjectKey(subject));
    if (tracked.subject.running) this.#leaving.set(tracked.subject.running.id, tracked);
    this.#retire(tracked);
    return tracked;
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
    const key = subjectKey(tracked.subject);
    if (this.#live.get(key) === tracked) this.#tables.set("objects", key, tracked.subject, tracked.subject);
    return tracked;
  }

  #retire(tracked: Tracked) {
    for (const owner of tracked.retire()) this.#history.retire(owner);
  }
}

/** How many of the related objects are children, and how many of those are ready. */
export function countChildren(related: readonly Related[]): Pick<ObjectState, "children" | "readyChildren"> {
  const children = related.filter(({ relation }) => relation === "child");
  return {
    children: children.length,
    readyChildren: children.filter(({ state }) => state === "ready").length,
  };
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
    deleting: undefined,
    runs: 0,
    children: 0,
    readyChildren: 0,
  };
}
