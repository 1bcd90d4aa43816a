// How holds attach to a controller and to its runs.
import type { ControllerHooks } from "../../controller/hooks.ts";
import type { Loop } from "../../controller/loop.ts";
import { Holds } from "./holds.ts";
import { RunHolds } from "./run-holds.ts";

/** Every controller has this, since an earlier version of it may have held something. */
export function withHolds(loop: Loop): ControllerHooks {
  const holds = new Holds(loop.host, loop.selection, (key) => loop.enqueue(key, { type: "read" }));
  return {
    begun: () => holds.sweep.open(),
    suspended: () => holds.sweep.standBy(),
    stopping: () => holds.sweep.close(),
    changed: (change) => holds.noteChange(change),
    // One reader's hold is no news to the others.
    isBookkeeping: (change) => holds.isAltered(change),
    run: (run) => new RunHolds(run, holds),
  };
}
