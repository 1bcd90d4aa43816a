import type { Path, Problem } from "../finding/index.ts";

/** The most problems that are listed for one CRD. */
const MOST_PROBLEMS = 1000;
const LONGEST_QUOTE = 80;

/** Collects a CRD's problems. Past the limit, advice gives way to errors. */
export class Report {
  readonly #errors: Problem[] = [];
  readonly #advice: Problem[] = [];
  readonly #noted = new Set<string>();
  #count = 0;

  /** The API server would refuse this. */
  error(code: string, path: Path, message: string, atKey = false): void {
    this.#add(this.#errors, { severity: "error", code, path, message, ...(atKey && { atKey }) });
  }

  /** The API server would take this, and someone may regret it. */
  warn(code: string, path: Path, message: string, atKey = false): void {
    this.#add(this.#advice, { severity: "warning", code, path, message, ...(atKey && { atKey }) });
  }

  /** Something was not checked. Each code is noted once, at its first place. */
  note(code: string, path: Path, message: string): void {
    if (this.#noted.has(code)) return;
    this.#noted.add(code);
    this.#add(this.#advice, { severity: "note", code, path, message });
  }

  get problems(): Problem[] {
    const listed = [...this.#errors, ...this.#advice].slice(0, MOST_PROBLEMS);
    if (listed.length === this.#count) return listed;
    const message = `${this.#count - listed.length} more problems are not listed.`;
    return [...listed, { severity: "note", code: "too-many", path: [], message }];
  }

  #add(list: Problem[], problem: Problem): void {
    this.#count++;
    if (list.length < MOST_PROBLEMS) list.push(problem);
  }
}

/** A text of the CRD's, as a message shows it. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** Refuses a value that is none of the choices. */
export function checkChoice(
  report: Report,
  code: string,
  path: Path,
  value: string,
  choices: readonly string[],
): void {
  if (choices.includes(value)) return;
  const problem = value === "" ? "is missing" : `cannot be ${quote(value)}`;
  report.error(code, path, `${path.at(-1)} ${problem}. Use one of: ${choices.join(", ")}.`);
}

/** The indexes of the words that an earlier one equals. */
export function repeatsIn(words: readonly string[]): number[] {
  const seen = new Set<string>();
  return words.flatMap((word, index) => (seen.has(word) ? [index] : (seen.add(word), [])));
}
