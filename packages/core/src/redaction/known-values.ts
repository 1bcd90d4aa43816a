// A set of secret values that can be found in text, in time that depends on the text and not on how many there are.
import { SHORTEST } from "./forms.ts";
import type { Span } from "./spans.ts";

/** Whether a form counts, given who its value is shared with. */
export type Filter = (form: string, audience: ReadonlySet<string> | undefined) => boolean;

interface Entry {
  readonly base64: string;
  audience?: Set<string>;
  round: number;
  isForgotten?: boolean;
}

interface Index {
  readonly byForm: Map<string, Entry[]>;
  // The lengths of the forms that have each start. Thousands of lines may begin alike, but they have few lengths.
  readonly lengths: Map<string, number[]>;
  // The hashes of the forms' first four characters. It spares the look-up at almost every position.
  readonly starts: Set<number>;
  shortest: number;
  // The size of the forgotten values that are still filed.
  waste: number;
}

const START_LENGTHS = [64, 16, 8, SHORTEST];
// Each entry costs something even when its value is short.
const OVERHEAD = 64;

/** The values are kept in base64, as the cache has them. The index is made when text is first searched. */
export class KnownValues {
  readonly #formsOf: (base64: string) => string[];
  // Least recently added first.
  readonly #entries = new Map<string, Entry>();
  #index: Index | undefined;
  #size = 0;
  #round = 0;
  #inRound = 0;
  #largestRound = 0;

  constructor(formsOf: (base64: string) => string[]) {
    this.#formsOf = formsOf;
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  /** No form is shorter than this. */
  get shortest(): number {
    return this.#indexed().shortest;
  }

  has(base64: string): boolean {
    return this.#entries.has(base64);
  }

  add(base64: string, audience?: string): void {
    const known = this.#entries.get(base64);
    const entry = known ?? { base64, round: -1 };
    this.#entries.delete(base64);
    this.#entries.set(entry.base64, entry);
    if (audience !== undefined) (entry.audience ??= new Set()).add(audience);
    if (entry.round !== this.#round) this.#inRound += base64.length + OVERHEAD;
    entry.round = this.#round;
    if (known) return;
    this.#size += base64.length + OVERHEAD;
    if (this.#index) this.#file(this.#index, entry);
  }

  delete(base64: string): void {
    const entry = this.#entries.get(base64);
    if (!entry) return;
    this.#entries.delete(base64);
    this.#size -= base64.length + OVERHEAD;
    entry.isForgotten = true;
    if (this.#index && (this.#index.waste += base64.length + OVERHEAD) > this.#size) this.rest();
  }

  /** Forgets the values that were added longest ago, until the rest have at most this many characters. */
  shrinkTo(size: number): void {
    if (this.#size <= size) return;
    for (const base64 of this.#entries.keys()) {
      if (this.#size <= size) break;
      this.delete(base64);
    }
  }

  /**
   * Keeps twice as much as any round has added, and `spare` characters more. So the last two rounds stay whole. Says
   * whether it forgot anything.
   */
  nextRound(spare: number): boolean {
    const before = this.#size;
    this.#largestRound = Math.max(this.#largestRound, this.#inRound);
    this.#inRound = 0;
    this.#round++;
    this.shrinkTo(2 * this.#largestRound + spare);
    return this.#size < before;
  }

  /** Frees the index, which is several times the size of the values. */
  rest(): void {
    this.#index = undefined;
  }

  /** Where the text has a form that counts. */
  find(text: string, counts: Filter): Span[] {
    const { byForm, lengths, starts } = this.#indexed();
    const spans: Span[] = [];
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      if (!starts.has(hashAt(text, at))) continue;
      let longest = 0;
      for (const startLength of START_LENGTHS) {
        for (const length of lengths.get(text.slice(at, at + startLength)) ?? []) {
          if (length <= longest || at + length > text.length) continue;
          const form = text.slice(at, at + length);
          if (isCounted(form, byForm.get(form), counts)) longest = length;
        }
      }
      if (longest > 0) spans.push([at, at + longest]);
    }
    return spans;
  }

  /** Every form that counts. */
  forms(counts: Filter): string[] {
    const { byForm } = this.#indexed();
    return [...byForm.keys()].filter((form) => isCounted(form, byForm.get(form), counts));
  }

  #indexed(): Index {
    if (this.#index) return this.#index;
    const index: Index = {
      byForm: new Map(),
      lengths: new Map(),
      starts: new Set(),
      shortest: Infinity,
      waste: 0,
    };
    for (const entry of this.#entries.values()) this.#file(index, entry);
    return (this.#index = index);
  }

  #file(index: Index, entry: Entry): void {
    const { byForm, lengths, starts } = index;
    for (const form of this.#formsOf(entry.base64)) {
      const entries = byForm.get(form);
      if (entries) entries.push(entry);
      else byForm.set(form, [entry]);
      const alike = lengths.get(startOf(form));
      if (!alike) lengths.set(startOf(form), [form.length]);
      else if (!alike.includes(form.length)) alike.push(form.length);
      starts.add(hashAt(form, 0));
      index.shortest = Math.min(index.shortest, form.length);
    }
  }
}

function isCounted(form: string, entries: readonly Entry[] | undefined, counts: Filter): boolean {
  return entries?.some(({ isForgotten, audience }) => !isForgotten && counts(form, audience)) ?? false;
}

function hashAt(text: string, at: number): number {
  let hash = 0;
  for (let offset = 0; offset < SHORTEST; offset++) hash = hash * 31 + text.charCodeAt(at + offset);
  return hash & 0xffffff;
}

function startOf(form: string): string {
  return form.slice(
    0,
    START_LENGTHS.find((length) => length <= form.length),
  );
}
