// How an operator's latest start stands, and what ended the one before it.
import { type EventOf, isEnding, type OperatorState } from "@trimtab/protocol/messages";
import {
  type Crash,
  describeObject,
  describeSome,
  type RunRef,
  SILENT_CRASH,
} from "@trimtab/protocol/record";

/** What both an event and an entry say of a start. */
export type StartNews = Pick<EventOf<"operator">, "state" | "name" | "instance" | "crash">;

/** An operator's starts. */
export class Starts {
  last: StartNews | undefined;
  /** As in the operator's row. */
  crash: OperatorState["crash"];

  /** Whether the latest start has neither stopped nor crashed, as far as it has said. */
  get isOpen(): boolean {
    return this.last !== undefined && this.last.state !== "stopped" && !this.#hasCrashed;
  }

  get #hasCrashed(): boolean {
    return this.last !== undefined && isEnding(this.last) && this.crash !== undefined;
  }

  /** Takes in a change of state, and says whether it is news. A crash is told with `stopping` and again with `stopped`. */
  change({ state, name, instance, crash }: StartNews, time: number): boolean {
    const hadCrashed = this.#hasCrashed;
    this.last = { state, name, instance };
    if (hadCrashed) return !isEnding(this.last);
    if (state !== "ready") this.crash = crash && { ...crash, time };
    return true;
  }
}

/** The crash of a process that could not tell of it. `running` are the runs that were in progress. */
export function silentCrash(message: string, running: readonly RunRef[]): Crash {
  const [run, ...others] = running;
  const name = SILENT_CRASH;
  if (others.length === 0) return { error: { name, message }, ...(run && { run }) };
  const runs = describeSome(running.map(({ id, object }) => `${id} of ${describeObject(object)}`));
  return { error: { name, message: `${message}. These runs were in progress: ${runs}` } };
}
