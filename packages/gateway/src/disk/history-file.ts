import {
  close,
  closeSync,
  constants,
  fchmodSync,
  ftruncateSync,
  openSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import type { History } from "../store/history.ts";
import { encodeLine, HEADING } from "./format.ts";

const PRIVATE = 0o600;

/** An open file that follows history. Like a client, it holds only its place. Each method throws if the disk fails. */
export class HistoryFile {
  readonly #descriptor: number;
  readonly #history: History;
  #size = 0;
  #seq = 0;

  /** Makes a file that has no entries yet. */
  static create(path: string, history: History): HistoryFile {
    rmSync(path, { force: true });
    const births = history.lives.births.flatMap((birth) => encodeLine("life", JSON.stringify(birth)));
    return new HistoryFile(openSync(path, "ax", PRIVATE), history, (file) =>
      file.#write([HEADING, ...births]),
    );
  }

  /** Goes on with the file that history was loaded from, after its first `length` bytes. */
  static resume(path: string, history: History, length: number): HistoryFile {
    const descriptor = openSync(path, constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW);
    return new HistoryFile(descriptor, history, (file) => {
      const birth = history.lives.births.at(-1);
      fchmodSync(descriptor, PRIVATE);
      ftruncateSync(descriptor, length);
      file.#size = length;
      file.#seq = birth?.after ?? 0;
      file.#write(encodeLine("life", JSON.stringify(birth)));
    });
  }

  private constructor(descriptor: number, history: History, begin: (file: HistoryFile) => void) {
    this.#descriptor = descriptor;
    this.#history = history;
    try {
      begin(this);
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }

  get size(): number {
    return this.#size;
  }

  get isBehind(): boolean {
    return this.#seq < this.#history.seq;
  }

  /** Writes what it lacks with one call, or about the first `most` bytes of that. Says how many it wrote. */
  catchUp(most = Infinity): number {
    if (!this.isBehind) return 0;
    const parts: Buffer[] = [];
    let [reached, bytes] = [this.#history.seq, 0];
    for (const { seq, type, run, json } of this.#history.after(this.#seq)) {
      const record = type === "run-ended" && run ? this.#history.recordBytes(run) : undefined;
      parts.push(...encodeLine("entry", json), ...(record ? encodeLine("record", record) : []));
      if ((bytes += json.length + (record?.length ?? 0)) < most) continue;
      reached = seq;
      break;
    }
    this.#seq = reached;
    return this.#write(parts);
  }

  /** In the background: freeing a large file that has been replaced takes a while. */
  close(): void {
    close(this.#descriptor, () => {});
  }

  #write(parts: readonly Buffer[]): number {
    const bytes = Buffer.concat(parts);
    writeFileSync(this.#descriptor, bytes);
    this.#size += bytes.length;
    return bytes.length;
  }
}
