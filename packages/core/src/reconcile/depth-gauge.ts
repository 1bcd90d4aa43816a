import type { Queue } from "../queue/queue.ts";
import type { Environment } from "./environment.ts";

const INTERVAL = 200;

/** Tells plugins how deep a queue is: soon after it has changed, and not too often. */
export class DepthGauge {
  readonly #env: Environment;
  #told = "0 0";
  #cancel: (() => void) | undefined;

  constructor(env: Environment) {
    this.#env = env;
  }

  moved(queue: Queue): void {
    const { events, clock, definition, closing } = this.#env;
    if (this.#cancel || !events.heard) return;
    this.#cancel = clock.after(INTERVAL, () => {
      const { running } = queue.depth;
      // What a standby collects is not waiting for it, and would look like a backlog that never moves.
      const waiting = this.#env.leads?.() === false ? 0 : queue.depth.waiting;
      this.#cancel = undefined;
      if (closing.aborted || this.#told === `${waiting} ${running}`) return;
      this.#told = `${waiting} ${running}`;
      events.emit({ type: "queue", controller: definition.name, waiting, running });
    });
  }
}
