// Keeps a replica that does not lead from writing. It cannot call back a write that is already on its way.
import { isRead } from "../client/diagnosis.ts";
import type { Channel } from "../client/request.ts";
import { Bag } from "../collections/bag.ts";
import { deposed } from "../reconcile/outcome.ts";
import { Abort, onAbort } from "../time/signal.ts";

/** A channel that asks before each attempt at a write, and on `close` ends the writes that are under way. */
export function fenced(channel: Channel, leads: () => boolean): Channel & { close(): void } {
  const writes = new Bag<Abort>();
  const guard = (): void => {
    if (!leads()) throw deposed();
  };
  return {
    namespace: channel.namespace,
    watch: (request) => channel.watch(request),
    log: (request) => channel.log(request),
    async send(request) {
      if (isRead(request.verb)) return channel.send(request);
      const { signal } = request;
      signal?.throwIfAborted();
      // By hand, since AbortSignal.any leaves a reference in a long-lived signal for each call.
      const write = new Abort();
      const unfollow = signal && onAbort(signal, () => write.abort(signal.reason));
      writes.add(write);
      try {
        return await channel.send({ ...request, signal: write, guard });
      } finally {
        writes.delete(write);
        unfollow?.();
      }
    },
    close() {
      for (const write of writes) write.abort(deposed());
    },
  };
}
