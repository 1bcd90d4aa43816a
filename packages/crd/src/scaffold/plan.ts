/** A file that must not exist yet. Paths start at the project's folder, and use `/`. */
export interface NewFile {
  readonly path: string;
  readonly text: string;
}

/** Text to put into a file. The offset counts UTF-16 units of the text that the plan was made from. */
export interface Insertion {
  readonly path: string;
  readonly offset: number;
  readonly text: string;
}

/** What to do to a project. Nothing is ever replaced or removed. */
export interface Plan {
  readonly files: readonly NewFile[];
  readonly insertions: readonly Insertion[];
  /** Lines that tell the user what to add by hand. Empty if the plan does everything. */
  readonly byHand: readonly string[];
}

/** A request cannot be met. The message names the cause and the fix. */
export class ScaffoldError extends Error {
  override readonly name = "ScaffoldError";
}

/** A file's text with its insertions. Those at one offset keep their order. */
export function applyInsertions(text: string, insertions: readonly Insertion[]): string {
  return insertions
    .toSorted((left, right) => left.offset - right.offset)
    .reduceRight((result, it) => result.slice(0, it.offset) + it.text + result.slice(it.offset), text);
}
