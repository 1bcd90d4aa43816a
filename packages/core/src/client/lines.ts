import { StringDecoder } from "node:string_decoder";

const NEWLINE = 0x0a;

/** Splits a stream into lines. It cuts bytes, not text, because a chunk may end inside a character. */
export class LineSplitter {
  readonly #limit: number;
  readonly #onOverflow: "stop" | "cut";
  #pending: Buffer[] = [];
  #size = 0;

  /** At a line of more than `limit` bytes it either gives nothing more, or cuts that line and ends it with "…". */
  constructor(limit: number, onOverflow: "stop" | "cut" = "stop") {
    this.#limit = limit;
    this.#onOverflow = onOverflow;
  }

  /** Whether the current line has more bytes than the limit. */
  get overflowed(): boolean {
    return this.#size > this.#limit;
  }

  /** Whether a line has begun and not ended. */
  get unfinished(): boolean {
    return this.#size > 0;
  }

  /** The lines that `chunk` completes. */
  push(chunk: Buffer): string[] {
    const lines: string[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      const room = this.#limit - this.#size;
      if (room > 0) this.#pending.push(chunk.subarray(start, Math.min(end, start + room)));
      this.#size += end - start;
      if (newline < 0 || (this.overflowed && this.#onOverflow === "stop")) break;
      lines.push(this.take());
      start = newline + 1;
    }
    return lines;
  }

  /** Ends the current line, and gives it. */
  take(): string {
    const [first] = this.#pending;
    const bytes = first && this.#pending.length === 1 ? first : Buffer.concat(this.#pending);
    // The decoder holds back a character that the cut has split.
    const line = this.overflowed ? `${new StringDecoder().write(bytes)}…` : bytes.toString();
    this.#pending = [];
    this.#size = 0;
    return line;
  }
}
