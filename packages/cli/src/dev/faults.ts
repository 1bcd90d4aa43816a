// What is wrong under `trimtab dev` that the operator cannot say itself, as events for the gateway.
import { sep } from "node:path";
import { FROZEN_FAULT, LOAD_FAULT } from "@trimtab/protocol/messages";
import type { ErrorInfo, OperatorEvent, SourceLine } from "@trimtab/protocol/record";
import { Failure } from "../failure.ts";
import { placesOfStack, syntaxErrorIn } from "../project/places.ts";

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
    .map((hint) => (syntaxErrorIn(hint)?.message ?? hint).trim());
  const places = hints.flatMap((hint) => syntaxErrorIn(hint)?.places ?? placesOfStack(hint));
  return {
    message: [failure instanceof Error ? failure.message : String(failure), ...words]
      .filter(Boolean)
      .join(" "),
    source: places.find(({ file }) => file.startsWith(root + sep)) ?? places[0],
  };
}
