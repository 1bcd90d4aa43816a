import type { Queue } from "../queue/queue.ts";
import type { ControllerHost } from "../run/host.ts";

const INTERVAL = 200;

/** Gives the function to call when a queue has moved. Plugins learn its depth soon after, and not too often. */
export function depthGauge(host: ControllerHost, mayRun: () => boolean): (queue: Queue) => void {
  const { events, clock, definition, cluster } = host;
  let told = "0 0";
  let isDue = false;
  return (queue) => {
    if (isDue || !events.heard) return;
    isDue = true;
    clock.after(INTERVAL, () => {
      const { running } = queue.depth;
      // What a standby collects is not waiting for it, and would look like a backlog that never moves.
      const waiting = mayRun() ? queue.depth.waiting : 0;
      isDue = false;
      if (cluster.closing.aborted || told === `${waiting} ${running}`) return;
      told = `${waiting} ${running}`;
      events.emit({ type: "queue", controller: definition.name, waiting, running });
    });
  };
}
