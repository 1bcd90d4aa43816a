// A program names the lines of a file as it was when the program read it. These find such a line in the file of now.
import { readFileSync, statSync } from "node:fs";
import { Range, workspace } from "vscode";
import { followLine } from "./edits.ts";

const LARGEST_BYTES = 1_000_000;
const MOST_FILES = 500;

/** The lines of a file at one time. There are none of one that is gone, or too large to follow. */
export type Snapshot = readonly string[];

/** A file as it is saved. */
export function snapshotOf(file: string): Snapshot {
  try {
    return statSync(file).size > LARGEST_BYTES ? [] : linesOf(readFileSync(file, "utf8"));
  } catch {
    return [];
  }
}

/** Where a range of a snapshot is now, on the screen if the file is open. */
export function followRange(file: string, then: Snapshot, range: Range): Range {
  const open = workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === file);
  const now = open ? linesOf(open.getText()) : snapshotOf(file);
  if (then.length === 0 || now.length === 0) return range;
  const { start, end } = range;
  const line = followLine(then, now, start.line);
  const shift = indentOf(now[line]) - indentOf(then[start.line]);
  const column = (character: number) => Math.max(0, character + shift);
  return new Range(line, column(start.character), end.line + line - start.line, column(end.character));
}

/** The workspace's code as it was saved when a program loaded it. */
export class LoadedCode {
  readonly #files = new Map<string, Snapshot>();
  // A file is opened before it is edited.
  readonly #subscription = workspace.onDidOpenTextDocument(() => this.#keepOpenFiles());
  #load: unknown;

  /** Names the latest load. Another than the last has read the files anew. */
  note(load: unknown): void {
    if (load === undefined || load === this.#load) return;
    this.#load = load;
    this.#files.clear();
    this.#keepOpenFiles();
  }

  of(file: string): Snapshot {
    const snapshot = this.#files.get(file) ?? snapshotOf(file);
    if (this.#files.size < MOST_FILES) this.#files.set(file, snapshot);
    return snapshot;
  }

  dispose(): void {
    this.#subscription.dispose();
  }

  #keepOpenFiles(): void {
    if (this.#load === undefined) return;
    for (const { uri } of workspace.textDocuments)
      if (uri.scheme === "file" && /\.[cm]?[jt]s$/.test(uri.path)) this.of(uri.fsPath);
  }
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

function indentOf(line = ""): number {
  return line.length - line.trimStart().length;
}
