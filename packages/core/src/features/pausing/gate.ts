// A run that is cut short still writes its status and its Events, and one whose handler has just returned goes on to
// take off the finalizer. For a paused object those writes are refused too.
import type { Middleware } from "../../client/middleware.ts";
import { isRead } from "../../client/request.ts";
import { Interruption } from "../../definition/outcome.ts";

/** The states of the objects that are paused. A run names its object's state as the writer of its requests. */
export const pausedWriters = new WeakSet<object>();

/** Ends a run whose object has been paused. */
export function paused(): Interruption {
  return new Interruption("cancelled", "Paused", "The object was paused during the run");
}

/** Refuses the writes of a paused object's run. It cannot call back one that is already on its way. */
export const refusePausedWrites: Middleware = {
  prepare(request) {
    const { run, writer } = request.caller ?? {};
    if (run && writer && pausedWriters.has(writer) && !isRead(request.verb)) throw paused();
    return request;
  },
};
