// What is wrong under `trimtab dev` that the operator cannot say itself, as events for the gateway.
import { isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { FROZEN_FAULT, LOAD_FAULT } from "@trimtab/protocol/messages";
import type { ErrorInfo, OperatorEvent, SourceLine } from "@trimtab/protocol/record";
import { Failure } from "../failure.ts";

const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+):(\d+):(\d+)\)?$/;
const SYNTAX = /^(.+?):(\d+):(\d+): ERROR: (.*)$/;
const FROZEN = {
  name: "Frozen",
  message: "The operator's process does not answer. It is frozen or blocked, as by a loop or a breakpoint.",
};

/** The faults `load` and `frozen`. */
export class DevFaults {
  readonly #root: string;
  readonly #publish: (event: OperatorEvent) => void;
  readonly #since = new Map<string, number>();
  #failure: unknown;

  /** `root` is the project's folder. */
  constructor(root: string, publish: (event: OperatorEvent) => void) {
    this.#root = root;
    this.#publish = publish;
  }

  /** A save has not come into effect. */
  loadFailed(failure: unknown, runsOn: boolean): void {
    this.#failure = failure;
    const { message, source } = describeLoadFailure(failure, this.#root);
    const outlook = runsOn ? "The earlier code runs on." : "No operator runs until the next save.";
    this.#begin(
      LOAD_FAULT,
      { name: "LoadError", message: `${message.replace(/\.?$/, ".")} ${outlook}` },
      source,
    );
  }

  /** The earlier code no longer runs on. */
  crashed(): void {
    if (this.#since.has(LOAD_FAULT)) this.loadFailed(this.#failure, false);
  }

  loaded(): void {
    this.#end(LOAD_FAULT);
  }

  frozen(isFrozen: boolean): void {
    if (isFrozen) this.#begin(FROZEN_FAULT, FROZEN);
    else this.#end(FROZEN_FAULT);
  }

  #begin(fault: string, error: ErrorInfo, source?: SourceLine): void {
    const time = Date.now();
    if (!this.#since.has(fault)) this.#since.set(fault, time);
    this.#publish({ type: "fault-began", time, fault, level: "error", error, source });
  }

  #end(fault: string): void {
    const [since, time] = [this.#since.get(fault), Date.now()];
    this.#since.delete(fault);
    if (since !== undefined) this.#publish({ type: "fault-ended", time, fault, duration: time - since });
  }
}

/** A failure on one line, and the place that it names first, in the project if it names one there. */
function describeLoadFailure(
  failure: unknown,
  root: string,
): { message: string; source?: SourceLine | undefined } {
  const hints = failure instanceof Failure ? failure.hints : [];
  const words = hints
    .filter((hint) => !/^\s+at |^Transform failed with/.test(hint))
    .map((hint) => (SYNTAX.exec(hint)?.[4] ?? hint).trim());
  // esbuild counts columns from 0.
  const places = hints.flatMap((hint) => placeOf(SYNTAX.exec(hint), 1) ?? placeOf(FRAME.exec(hint), 0) ?? []);
  return {
    message: [failure instanceof Error ? failure.message : String(failure), ...words]
      .filter(Boolean)
      .join(" "),
    source: places.find(({ file }) => file.startsWith(root + sep)) ?? places[0],
  };
}

function placeOf(match: RegExpExecArray | null, shift: number): SourceLine | undefined {
  const [, name = "", line, column] = match ?? [];
  const file = name.startsWith("file:///") ? fileURLToPath(name) : name;
  return isAbsolute(file) ? { file, line: Number(line), column: Number(column) + shift } : undefined;
}
