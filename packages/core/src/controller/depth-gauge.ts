import type { Queue } from "../queue/queue.ts";
import type { ControllerHost } from "../run/host.ts";

const INTERVAL = 200;

/** Tells plugins how deep a queue is: soon after it has changed, and not too often. */
export class DepthGauge {
  readonly #host: ControllerHost;
  readonly #mayRun: () => boolean;
  #told = "0 0";
  #cancel: (() => void) | undefined;

  constructor(host: ControllerHost, mayRun: () => boolean) {
    this.#host = host;
    this.#mayRun = mayRun;
  }

  moved(queue: Queue): void {
    const { events, clock, definition, cluster } = this.#host;
    if (this.#cancel || !events.heard) return;
    this.#cancel = clock.after(INTERVAL, () => {
      const { running } = queue.depth;
      // What a standby collects is not waiting for it, and would look like a backlog that never moves.
      const waiting = this.#mayRun() ? queue.depth.waiting : 0;
      this.#cancel = undefined;
      if (cluster.closing.aborted || this.#told === `${waiting} ${running}`) return;
      this.#told = `${waiting} ${running}`;
      events.emit({ type: "queue", controller: definition.name, waiting, running });
    });
  }
}
