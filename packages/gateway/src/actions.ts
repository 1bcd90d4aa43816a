// An operator says at once whether it has an object, and tells later, in an event, whether it could do what was asked.
import type { Action, OperatorEvent } from "@trimtab/protocol/record";
import type { Act } from "./server/session.ts";

interface Waiter {
  readonly key: string;
  readonly end: (problem?: string) => void;
}

/** The actions whose end has yet to be told. */
export class Actions {
  readonly #waiting = new Set<Waiter>();

  /** Makes an `act` that answers only once the action has ended, and rejects if that failed. */
  awaiting(act: Act): Act {
    return async (action) => {
      let waiter!: Waiter;
      const ended = new Promise<string | undefined>((end) =>
        this.#waiting.add((waiter = { key: keyOf(action), end })),
      );
      try {
        if (!(await act(action))) return false;
        const problem = await ended;
        if (problem !== undefined) throw new Error(problem);
        return true;
      } finally {
        this.#waiting.delete(waiter);
      }
    };
  }

  hear(event: OperatorEvent): void {
    if (event.type === "action-ended") {
      const waiter = [...this.#waiting].find(({ key }) => key === keyOf(event.action));
      if (waiter && this.#waiting.delete(waiter)) waiter.end(event.error?.message);
    } else if (event.type === "operator" && (event.state === "started" || event.state === "stopped")) {
      for (const { end } of this.#waiting)
        end("The operator stopped before it could say whether that was done.");
    }
  }
}

function keyOf({ type, controller, namespace, name, reason }: Action): string {
  return JSON.stringify([type, controller, namespace, name, reason]);
}
