// A list of runs, newest first, that can hold still while more arrive. No I/O.
import type { Gap, RunEntry } from "@trimtab/protocol";

/** A run, or the place where some were lost. */
export type FeedRow = { readonly key: string } & ({ readonly run: RunEntry } | { readonly gap: Gap });

/** What a feed shows. */
export interface FeedState {
  readonly rows: readonly FeedRow[];
  /** How many runs have arrived while it was held. */
  readonly unseen: number;
  /** Whether the past runs have arrived. */
  readonly loaded: boolean;
  /** Asks history for the runs before the last row. Absent when there are none, or no more would be kept. */
  readonly before: number | undefined;
}

/** How many runs a feed begins with, and fetches at a time. */
export const PAGE = 200;
/** The most rows that a feed keeps. */
export const MOST_ROWS = 3000;

/** The runs that match one filter. */
export class Feed {
  #rows: readonly FeedRow[] = [];
  #waiting: FeedRow[] = [];
  #unseen = 0;
  #gaps = 0;
  #held = false;
  #loaded = false;
  #isWhole = false;

  get state(): FeedState {
    const last = this.#rows.at(-1);
    // After a restart of the gateway, the numbers of the older rows mean nothing to it.
    const isStale = this.#rows.some((row) => "gap" in row && row.gap.reason === "restarted");
    const canGoOn = this.#loaded && !this.#isWhole && !isStale && this.#rows.length < MOST_ROWS;
    const before = canGoOn && last && "run" in last ? last.run.seq : undefined;
    return { rows: this.#rows, unseen: this.#unseen, loaded: this.#loaded, before };
  }

  /** Takes in new runs, oldest first. */
  add(runs: readonly RunEntry[]): void {
    this.#unseen += runs.length;
    this.#arrive(runs.map(rowOf));
  }

  addGap(gap: Gap): void {
    this.#arrive([{ key: `gap ${++this.#gaps}`, gap }]);
  }

  /** Takes in the answer to `before`, oldest first, unless the list has moved on since. */
  addOlder(before: number, runs: readonly RunEntry[], hasMore: boolean): void {
    if (this.state.before !== before) return;
    this.#rows = [...this.#rows, ...runs.map(rowOf).reverse()].slice(0, MOST_ROWS);
    this.#isWhole = !hasMore;
  }

  markLoaded(): void {
    this.#loaded = true;
    this.#isWhole = this.#rows.length < PAGE;
  }

  hold(held: boolean): void {
    this.#held = held;
    if (!held) this.show();
  }

  /** Shows what has arrived, held or not. */
  show(): void {
    if (this.#waiting.length > 0) this.#rows = this.#waiting.reverse().concat(this.#rows).slice(0, MOST_ROWS);
    this.#waiting = [];
    this.#unseen = 0;
  }

  #arrive(rows: readonly FeedRow[]): void {
    this.#waiting = this.#waiting.concat(rows).slice(-MOST_ROWS);
    if (!this.#held || !this.#loaded || this.#rows.length === 0) this.show();
  }
}

function rowOf(run: RunEntry): FeedRow {
  return { key: run.run.id, run };
}
