// A list of runs or admissions, newest first, that can hold still while more arrive. No I/O.
import { type AdmissionEntry, type Gap, type Place, placeBefore, type RunEntry } from "@trimtab/protocol";

/** What a feed can list. */
export type Listed = RunEntry | AdmissionEntry;

interface Moment {
  readonly time: number;
  readonly seq: number;
}

/** An entry, or the place where some were lost. */
export type FeedRow<Item> = Moment & { readonly key: string } & (
    { readonly entry: Item } | { readonly gap: Gap }
  );

/** What a feed shows. */
export interface FeedState<Item> {
  readonly rows: readonly FeedRow<Item>[];
  readonly held: boolean;
  /** How many entries have arrived while it was held. */
  readonly unseen: number;
  /** Whether the past entries have arrived. */
  readonly loaded: boolean;
  /** Asks history for the entries before the last row. Absent when there are none, or no more would be kept. */
  readonly before: Place | undefined;
}

/** How many entries a feed begins with, and fetches at a time. */
export const PAGE = 200;
/** The most rows that a feed keeps. */
export const MOST_ROWS = 3000;

/** The entries that match one filter, each once and in the order of their times, however they arrive. */
export class Feed<Item extends Listed> {
  #rows: readonly FeedRow<Item>[] = [];
  #waiting: FeedRow<Item>[] = [];
  /** Of the rows that are shown or waiting. */
  readonly #keys = new Set<string>();
  /** Of each Pod, and under `undefined` of all. */
  readonly #latest = new Map<string | undefined, Moment>();
  #place: Place = {};
  #unseen = 0;
  #gaps = 0;
  #held = false;
  #loaded = false;
  #isWhole = false;

  get state(): FeedState<Item> {
    const canGoOn = this.#loaded && !this.#isWhole && this.#rows.length < MOST_ROWS;
    const before = canGoOn ? this.#place : undefined;
    return { rows: this.#rows, held: this.#held, unseen: this.#unseen, loaded: this.#loaded, before };
  }

  /** Takes in new entries, oldest first. */
  add(entries: readonly Item[]): void {
    for (const entry of entries) this.#latest.set(entry.pod, entry).set(undefined, entry);
    // A replica that is reached late brings one page of its past, and may have more.
    if (entries.length >= PAGE) this.#isWhole = false;
    const rows = this.#admit(entries);
    this.#unseen += rows.length;
    this.#arrive(rows);
  }

  /** Marks a gap, just after the last entry that came from its Pod. */
  addGap(gap: Gap): void {
    const { time = 0, seq = 0 } = this.#latest.get(gap.pod) ?? this.#latest.get(undefined) ?? {};
    if (gap.reason === "restarted") {
      // The numbers of the older rows mean nothing to the new gateway, which sends all that it has.
      this.#place = { ...this.#place, [gap.pod ?? ""]: 1 };
      this.#isWhole ||= gap.pod === undefined;
    }
    this.#arrive([{ key: `gap ${++this.#gaps}`, time, seq: seq + 0.5, gap }]);
  }

  /** Takes in an answer to `before`, oldest first. */
  addOlder(entries: readonly Item[], hasMore: boolean): void {
    this.#insert(this.#admit(entries));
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
    if (this.#waiting.length > 0) this.#insert(this.#waiting);
    this.#waiting = [];
    this.#unseen = 0;
  }

  #admit(entries: readonly Item[]): FeedRow<Item>[] {
    const place = placeBefore(entries, this.#place);
    if (Object.entries(place).some(([pod, seq]) => this.#place[pod] !== seq)) this.#place = place;
    return entries.map(rowOf).filter(({ key }) => !this.#keys.has(key) && this.#keys.add(key));
  }

  #arrive(rows: readonly FeedRow<Item>[]): void {
    this.#waiting = this.#waiting.concat(rows);
    this.#forget(this.#waiting.splice(0, this.#waiting.length - MOST_ROWS));
    if (!this.#held || !this.#loaded || this.#rows.length === 0) this.show();
  }

  #insert(rows: readonly FeedRow<Item>[]): void {
    const all = rows.toReversed().concat(this.#rows);
    all.sort((left, right) => right.time - left.time || right.seq - left.seq);
    this.#forget(all.splice(MOST_ROWS));
    this.#rows = all;
  }

  #forget(rows: readonly FeedRow<Item>[]): void {
    for (const { key } of rows) this.#keys.delete(key);
  }
}

function rowOf<Item extends Listed>(entry: Item): FeedRow<Item> {
  const { time, seq } = entry;
  return { key: entry.type === "admission" ? entry.admission.id : entry.run.id, time, seq, entry };
}
