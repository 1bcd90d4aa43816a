// Decides when each object runs. No I/O, and time comes from the clock that is passed in.
import type { Cause, NextRun } from "@trimtab/protocol/record";
import { backoffDelay, conflictDelay, type Backoff } from "../time/backoff.ts";
import type { Clock } from "../time/clock.ts";
import { mergeCause } from "./cause.ts";
import { isAhead, laneOf, Lanes, type Lane, type Ticket } from "./lanes.ts";

/** How a run ended, as far as scheduling cares. `over` needs no resync. Delays are in milliseconds. */
export type Ending =
  | { readonly type: "done"; readonly timer?: number | undefined }
  | { readonly type: "conflict" | "over" }
  | { readonly type: "failed"; readonly atLeast?: number | undefined; readonly atMost?: number | undefined };

/** One object's turn. */
export interface Job {
  readonly key: string;
  readonly causes: readonly Cause[];
  /** Milliseconds since the first of the causes. */
  readonly queuedFor: number;
  /** 1, plus the failures in a row before this run. */
  readonly attempt: number;
  /** Frees the slot before the job is through, since it is about to wait for one elsewhere. */
  vacate(): void;
  /** Frees the slot, and sets the object's one timer. */
  finish(ending: Ending): NextRun | undefined;
  /** Lets the object run again. It comes after `finish`, and later than it when a handler hangs. */
  unlock(): void;
  /** Whether its object waits for a run or has one. It may be asked long after this job has ended. */
  readonly isBusy: () => boolean;
}

/** Ends a job that has no handler to wait for. */
export function endJob(job: Job, type: "over" | "failed" = "over"): void {
  job.finish({ type });
  job.unlock();
}

/** How a queue behaves. Times are in milliseconds. */
export interface QueueOptions {
  readonly clock: Clock;
  readonly concurrency: number;
  readonly backoff: Backoff;
  readonly resync?: number | undefined;
  readonly random?: () => number;
  readonly run: (job: Job) => void;
  /** Called when `depth` may have changed. */
  readonly moved?: () => void;
}

interface Item {
  readonly key: string;
  causes: Cause[];
  since: number;
  lane: Lane | undefined;
  ticket: Ticket<Item> | undefined;
  locked: boolean;
  /** Rises when the object is forgotten, so that the run of a predecessor schedules nothing. */
  life: number;
  failures: number;
  conflicts: number;
  cancelTimer: (() => void) | undefined;
}

/** Runs each key at most once at a time, and at least once after each `add`. */
export class Queue {
  readonly #options: QueueOptions;
  readonly #items = new Map<string, Item>();
  readonly #lanes = new Lanes<Item>();
  #state: "collecting" | "open" | "closed" = "collecting";
  #active = 0;
  #dispatching = false;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  /** How many objects the queue knows: waiting, running or with a timer. */
  get size(): number {
    return this.#items.size;
  }

  /** How many objects wait for a slot, and how many have one. */
  get depth(): { waiting: number; running: number } {
    return { waiting: this.#lanes.size, running: this.#active };
  }

  /** Until this is called, the queue only collects. */
  open(): void {
    if (this.#state === "collecting") this.#state = "open";
    this.#dispatch();
  }

  /** Goes back to collecting. */
  suspend(): void {
    if (this.#state === "open") this.#state = "collecting";
  }

  /** Starts nothing more, and drops every timer. */
  close(): void {
    this.#state = "closed";
    for (const item of this.#items.values()) cancelTimer(item);
  }

  add(key: string, cause: Cause, lane = laneOf(cause)): void {
    if (this.#state === "closed") return;
    const item = this.#items.get(key) ?? newItem(key);
    this.#items.set(key, item);
    if (item.causes.length === 0) item.since = this.#options.clock.now();
    mergeCause(item.causes, cause);

    if (item.lane === undefined || isAhead(lane, item.lane)) {
      item.lane = lane;
      this.#line(item);
    }
  }

  /** Sends an object that waits in the backlog to the end of it. */
  defer(key: string): void {
    const item = this.#items.get(key);
    if (item?.lane === "backlog") this.#line(item);
  }

  /** Drops an object's causes, timer and failures. A run in progress keeps its name locked. */
  forget(key: string): void {
    const item = this.#items.get(key);
    if (!item) return;
    cancelTimer(item);
    if (item.ticket) this.#lanes.leave(item.ticket);
    Object.assign(item, newItem(key), { locked: item.locked, life: item.life + 1 });
    this.#options.moved?.();
    this.#dropIfIdle(item);
  }

  #line(item: Item): void {
    if (item.locked || item.lane === undefined) return;
    if (item.ticket) this.#lanes.leave(item.ticket);
    item.ticket = this.#lanes.join(item, item.lane);
    this.#dispatch();
  }

  // Waiting a turn of the event loop merges what one event caused. It also lets new events in between the
  // runs of a backlog that needs no I/O.
  #dispatch(): void {
    this.#options.moved?.();
    if (this.#dispatching || !this.#hasRoom()) return;
    this.#dispatching = true;
    this.#options.clock.after(0, () => {
      this.#dispatching = false;
      while (this.#hasRoom()) {
        const item = this.#lanes.take();
        if (!item) break;
        this.#options.run(this.#begin(item));
      }
      this.#options.moved?.();
    });
  }

  #hasRoom(): boolean {
    return this.#state === "open" && this.#active < this.#options.concurrency;
  }

  #begin(item: Item): Job {
    const { key, causes, life } = item;
    cancelTimer(item);
    item.causes = [];
    item.lane = item.ticket = undefined;
    item.locked = true;
    this.#active++;
    let hasSlot = true;
    const vacate = (): void => {
      if (hasSlot) this.#active--;
      hasSlot = false;
      this.#dispatch();
    };
    return {
      key,
      causes,
      vacate,
      queuedFor: this.#options.clock.now() - item.since,
      attempt: item.failures + 1,
      isBusy: () => isBusy(this.#items.get(key)),
      finish: (ending) => {
        const next =
          item.life === life && this.#state !== "closed" ? this.#schedule(item, ending) : undefined;
        vacate();
        return next;
      },
      unlock: () => {
        item.locked = false;
        this.#dropIfIdle(item);
        this.#line(item);
      },
    };
  }

  #schedule(item: Item, ending: Ending): NextRun | undefined {
    item.conflicts = ending.type === "conflict" ? item.conflicts + 1 : 0;
    if (ending.type !== "conflict") item.failures = ending.type === "failed" ? item.failures + 1 : 0;
    const next = this.#next(item, ending);
    if (next) {
      item.cancelTimer = this.#options.clock.after(next.delay, () => {
        item.cancelTimer = undefined;
        this.add(item.key, { type: next.cause });
      });
    }
    return next;
  }

  #next({ failures, conflicts }: Item, ending: Ending): NextRun | undefined {
    const { backoff, resync, random = Math.random } = this.#options;
    switch (ending.type) {
      case "over":
        return undefined;
      case "conflict":
        return { cause: "retry", delay: conflictDelay(conflicts, random) };
      case "failed": {
        const longest = Math.min(backoff.longest, ending.atMost ?? Infinity);
        const delay = backoffDelay({ first: backoff.first, longest }, failures, random);
        return { cause: "retry", delay: Math.max(delay, ending.atLeast ?? 0) };
      }
      case "done": {
        const resyncDelay = resync === undefined ? Infinity : resync * (1 - random() / 10);
        if (ending.timer !== undefined && ending.timer <= resyncDelay)
          return { cause: "timer", delay: ending.timer };
        return resync === undefined ? undefined : { cause: "resync", delay: resyncDelay };
      }
    }
  }

  #dropIfIdle(item: Item): void {
    if (!isBusy(item) && !item.cancelTimer) this.#items.delete(item.key);
  }
}

function newItem(key: string): Item {
  return {
    key,
    causes: [],
    since: 0,
    lane: undefined,
    ticket: undefined,
    locked: false,
    life: 0,
    failures: 0,
    conflicts: 0,
    cancelTimer: undefined,
  };
}

function isBusy(item: Item | undefined): boolean {
  return item !== undefined && (item.locked || item.lane !== undefined);
}

function cancelTimer(item: Item): void {
  item.cancelTimer?.();
  item.cancelTimer = undefined;
}
