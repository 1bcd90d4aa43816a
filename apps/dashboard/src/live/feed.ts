// A list of runs or admissions, newest first, that can hold still while more arrive. No I/O.
import type { AdmissionEntry, Gap, RunEntry } from "@trimtab/protocol";

/** What a feed can list. */
export type Listed = RunEntry | AdmissionEntry;

/** An entry, or the place where some were lost. */
export type FeedRow<Item> = { readonly key: string } & ({ readonly entry: Item } | { readonly gap: Gap });

/** What a feed shows. */
export interface FeedState<Item> {
  readonly rows: readonly FeedRow<Item>[];
  readonly held: boolean;
  /** How many entries have arrived while it was held. */
  readonly unseen: number;
  /** Whether the past entries have arrived. */
  readonly loaded: boolean;
  /** Asks history for the entries before the last row. Absent when there are none, or no more would be kept. */
  readonly before: number | undefined;
}

/** How many entries a feed begins with, and fetches at a time. */
export const PAGE = 200;
/** The most rows that a feed keeps. */
export const MOST_ROWS = 3000;

/** The entries that match one filter. */
export class Feed<Item extends Listed> {
  #rows: readonly FeedRow<Item>[] = [];
  #waiting: FeedRow<Item>[] = [];
  #unseen = 0;
  #gaps = 0;
  #held = false;
  #loaded = false;
  #isWhole = false;

  get state(): FeedState<Item> {
    const last = this.#rows.at(-1);
    // After a restart of the gateway, the numbers of the older rows mean nothing to it.
    const isStale = this.#rows.some((row) => "gap" in row && row.gap.reason === "restarted");
    const canGoOn = this.#loaded && !this.#isWhole && !isStale && this.#rows.length < MOST_ROWS;
    const before = canGoOn && last && "entry" in last ? last.entry.seq : undefined;
    return { rows: this.#rows, held: this.#held, unseen: this.#unseen, loaded: this.#loaded, before };
  }

  /** Takes in new entries, oldest first. */
  add(entries: readonly Item[]): void {
    this.#unseen += entries.length;
    this.#arrive(entries.map(rowOf));
  }

  addGap(gap: Gap): void {
    this.#arrive([{ key: `gap ${++this.#gaps}`, gap }]);
  }

  /** Takes in the answer to `before`, oldest first, unless the list has moved on since. */
  addOlder(before: number, entries: readonly Item[], hasMore: boolean): void {
    if (this.state.before !== before) return;
    this.#rows = [...this.#rows, ...entries.map(rowOf).reverse()].slice(0, MOST_ROWS);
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

  #arrive(rows: readonly FeedRow<Item>[]): void {
    this.#waiting = this.#waiting.concat(rows).slice(-MOST_ROWS);
    if (!this.#held || !this.#loaded || this.#rows.length === 0) this.show();
  }
}

function rowOf<Item extends Listed>(entry: Item): FeedRow<Item> {
  return { key: entry.type === "admission" ? entry.admission.id : entry.run.id, entry };
}
