import type { AdmissionRecord, LogLevel, PatchOperation } from "@trimtab/protocol/record";
import type { History, Source } from "./history.ts";

// A patch can be as large as its object, and an entry is sent to every client that follows.
const LARGEST_VALUES = 32 * 1024;

/** Puts admissions into history. */
export class Admissions {
  readonly #history: History;
  // Charged to the objects, a flood of Pods would be many small owners, and the runs would make room for them.
  // What was refused is rare and is what people look for, so it is an owner of its own.
  readonly #passed: Source = { gone: false };
  readonly #refused: Source = { gone: false };

  constructor(history: History) {
    this.#history = history;
  }

  add(time: number, admission: AdmissionRecord): void {
    const { verdict, patch } = admission;
    const level: LogLevel = verdict === "failed" ? "error" : verdict === "denied" ? "warn" : "info";
    this.#history.add(level === "info" ? this.#passed : this.#refused, time, level, {
      type: "admission",
      admission: { ...admission, patch: withinBudget(patch) },
    });
  }
}

/** Every step, but without the values for which there is no room. */
function withinBudget(patch: readonly PatchOperation[]): PatchOperation[] {
  let room = LARGEST_VALUES;
  return patch.map((step) => {
    const size = JSON.stringify(step.value ?? null).length;
    if (size > room) return { op: step.op, path: step.path };
    room -= size;
    return step;
  });
}
