import { type Matcher, SLICE } from "./filter.ts";
import type { History } from "./history.ts";

/** One client's place in history. It holds no entries, so a slow client costs nothing, and may miss some. */
export class HistoryReader {
  readonly #history: History;
  readonly #matches: Matcher;
  readonly #promisedAfter: number;
  #seq: number;
  #begun = false;

  /** Reads the entries after `seq`. Of those that are evicted first, it reports the ones after `promisedAfter`. */
  constructor(history: History, matches: Matcher, seq: number, promisedAfter = seq) {
    this.#history = history;
    this.#matches = matches;
    this.#seq = seq;
    this.#promisedAfter = promisedAfter;
  }

  /** Whether there is more to read. */
  get behind(): boolean {
    return !this.#begun || this.#seq < this.#history.seq;
  }

  /** The fields of the next `entries` message, as JSON of about `size` characters at most, unless there is no news. */
  read(size: number): string | undefined {
    const last = this.#history.seq;
    if (!this.behind) return undefined;
    const { earlier } = this.#history.lives;
    const lives = this.#begun || earlier.length === 0 ? "" : `"earlier":${JSON.stringify(earlier)},`;
    this.#begun = true;
    const entries: string[] = [];
    const from = Math.max(this.#seq, this.#promisedAfter);
    let [reached, seen, kept] = [last, 0, 0];
    for (const stored of this.#history.after(this.#seq)) {
      if (stored.seq > from) kept++;
      if (this.#matches(stored)) {
        entries.push(stored.json);
        size -= stored.json.length;
      }
      if (++seen === SLICE || size <= 0) {
        reached = stored.seq;
        break;
      }
    }
    this.#seq = reached;
    const missed = Math.max(0, reached - from) - kept;
    // Sent even if nothing matched: a client that resumed from further back would be told of gaps that are none.
    return `"type":"entries",${lives}"seq":${reached},"missed":${missed},"current":${reached === last},"entries":[${entries.join()}]`;
  }
}
