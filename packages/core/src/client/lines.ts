const NEWLINE = 0x0a;

/** Splits a stream into lines. It cuts bytes, not text, because a chunk may end inside a character. */
export class LineSplitter {
  readonly #limit: number;
  #pending: Buffer[] = [];
  #size = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Whether a line has more bytes than the limit. Nothing is given from that line on. */
  get overflowed(): boolean {
    return this.#size > this.#limit;
  }

  /** Whether a line has begun and not ended. */
  get unfinished(): boolean {
    return this.#size > 0;
  }

  /** The lines that `chunk` completes, empty ones aside. */
  push(chunk: Buffer): string[] {
    const lines: string[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, newline < 0 ? chunk.length : newline);
      this.#size += piece.length;
      if (this.overflowed) break;
      this.#pending.push(piece);
      if (newline < 0) break;
      if (this.#size > 0)
        lines.push((this.#pending.length > 1 ? Buffer.concat(this.#pending) : piece).toString());
      this.#pending = [];
      this.#size = 0;
      start = newline + 1;
    }
    return lines;
  }
}
