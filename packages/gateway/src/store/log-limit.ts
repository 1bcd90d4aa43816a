import type { OperatorEvent, RunRef } from "@trimtab/protocol/record";
import type { History, Source } from "./history.ts";

/** How many log lines are kept of one object, or of the operator itself, in one second. */
export const LINES_A_SECOND = 200;

/** Puts log lines into history, and in place of a flood, one line that counts it. */
export class LogLimit {
  readonly #history: History;
  readonly #counts = new Map<Source, { kept: number; omitted: number; run: RunRef | undefined }>();
  #second = 0;

  constructor(history: History) {
    this.#history = history;
  }

  add(source: Source, { time, level, run, message, fields }: Extract<OperatorEvent, { type: "log" }>): void {
    this.tick(time);
    const count = this.#counts.get(source) ?? { kept: 0, omitted: 0, run };
    this.#counts.set(source, count);
    count.run = run;
    if (count.kept === LINES_A_SECOND) {
      count.omitted++;
    } else {
      count.kept++;
      this.#history.add(source, time, level, { type: "log", run, message, fields });
    }
  }

  /** Marks the floods of a second that is over. */
  tick(time: number): void {
    const second = Math.floor(time / 1000);
    if (second === this.#second) return;
    this.#second = second;
    for (const source of this.#counts.keys()) this.mark(source, time);
    this.#counts.clear();
  }

  /** Marks what has been left out so far, as before the end of a run. */
  mark(source: Source, time: number): void {
    const count = this.#counts.get(source);
    if (!count?.omitted) return;
    const { run, omitted } = count;
    const message = `Log lines left out: ${omitted}. The gateway keeps ${LINES_A_SECOND} a second for each object.`;
    this.#history.add(source, time, "warn", { type: "log", run, message, omitted });
    count.omitted = 0;
  }
}
