// Keeps history on disk. Entries are appended as they come, and once most of the file is what memory has evicted, a
// new one is written beside it and takes its place. Nothing is synced: a process may die, and its kernel lives on.
import { mkdirSync, rmSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { History } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { FILE_NAME } from "./format.ts";
import { HistoryFile } from "./history-file.ts";
import { type Loaded, loadHistory } from "./load.ts";

// How much of a new file is written before the operator gets its turn.
const SLICE = 256 * 1024;
// A new file grows this much faster than the old, so the two stay within four times the budget.
const PACE = 4;
const CROWDED = 3.75;
const RETRY = 5 * 60_000;

/** Where and how much. */
export interface JournalOptions {
  readonly folder: string;
  /** The budget of history in memory. */
  readonly bytes: number;
  readonly warn: (message: string) => void;
}

/** One gateway's history on disk. No method throws: what goes wrong is told once, and memory still has it all. */
export class Journal {
  readonly #options: JournalOptions;
  readonly #store: Store;
  readonly #history: History;
  readonly #path: string;
  readonly #nextPath: string;
  #loaded: Loaded | undefined;
  #file: HistoryFile | undefined;
  #next: HistoryFile | undefined;
  #replacing: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #hasFailed = false;

  constructor(store: Store, options: JournalOptions) {
    this.#options = options;
    this.#store = store;
    this.#history = store.history;
    this.#path = join(options.folder, FILE_NAME);
    this.#nextPath = `${this.#path}.next`;
  }

  /** Restores what earlier lives have left, and changes nothing on disk. */
  async load(): Promise<void> {
    try {
      this.#loaded = await loadHistory(this.#path, this.#store);
      if (this.#loaded.isDamaged)
        this.#options.warn(`The history in ${this.#path} is damaged. Only what precedes the damage is kept.`);
    } catch (error) {
      this.#tellFailure(error);
    }
  }

  /** Begins to write, unless the file is one that must be left as it is. */
  open(): void {
    if (this.#loaded) this.#open(this.#loaded.length);
  }

  /** Writes what has been added to history. */
  readonly write = (): void => {
    if (!this.#file?.isBehind) return;
    // Only a rename that takes very long lets the two grow so far. What waits for it is in memory.
    if (this.#next && this.#file.size + this.#next.size > CROWDED * this.#options.bytes) return;
    try {
      const written = this.#file.catchUp();
      this.#next?.catchUp(PACE * written);
      if (this.#file.size > 2 * this.#options.bytes) this.#replacing ??= this.#replace();
    } catch (error) {
      this.#fail(error);
    }
  };

  async close(): Promise<void> {
    this.write();
    while (this.#replacing) await this.#replacing;
    clearTimeout(this.#retry);
    this.#closeFiles();
  }

  #open(length: number): void {
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      rmSync(this.#nextPath, { force: true });
      this.#file =
        length > 0
          ? HistoryFile.resume(this.#path, this.#history, length)
          : HistoryFile.create(this.#path, this.#history);
      this.write();
    } catch (error) {
      this.#fail(error);
    }
  }

  async #replace(): Promise<void> {
    await setImmediate();
    try {
      if (!this.#file) return;
      const next = (this.#next = HistoryFile.create(this.#nextPath, this.#history));
      while (this.#next && next.isBehind) {
        next.catchUp(SLICE);
        if (next.isBehind) await setImmediate();
      }
      // Both are written meanwhile, so it does not matter which of them a kill leaves.
      if (this.#next) await rename(this.#nextPath, this.#path);
      if (!this.#next) return this.#remove();
      this.#file?.close();
      [this.#file, this.#next] = [next, undefined];
    } catch (error) {
      this.#fail(error);
    } finally {
      this.#replacing = undefined;
    }
    this.write();
  }

  // A file that ends long before its process would mislead the next start, and a full disk needs the room.
  #fail(error: unknown): void {
    this.#closeFiles();
    this.#remove();
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#open(0), RETRY).unref();
    this.#tellFailure(error);
  }

  #closeFiles(): void {
    this.#file?.close();
    this.#next?.close();
    this.#file = this.#next = undefined;
  }

  #remove(): void {
    try {
      for (const path of [this.#nextPath, this.#path]) rmSync(path, { force: true });
    } catch {
      // The folder cannot be written, and that has been told.
    }
  }

  #tellFailure(error: unknown): void {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    const why = (error as Error).message;
    // The log is an event too, which must not arrive in the middle of another.
    queueMicrotask(() =>
      this.#options.warn(
        `The gateway cannot keep history in ${this.#path}, so a restart will lose it: ${why}.`,
      ),
    );
  }
}
