// Keeps a replica that does not lead from writing. It cannot call back a write that is already on its way.
import type { Middleware } from "../client/middleware.ts";
import { type ApiRequest, type ApiResponse, type Channel, isRead } from "../client/request.ts";
import { Bag } from "../collections/bag.ts";
import { deposed } from "../definition/outcome.ts";
import { Abort, onAbort } from "../time/signal.ts";

/** Asks before each attempt at a write, unless its caller may write on any replica. */
export class LeaderGate implements Middleware {
  readonly #writes = new Bag<Abort>();
  readonly #guard: () => void;

  constructor(leads: () => boolean) {
    this.#guard = () => {
      if (!leads()) throw deposed();
    };
  }

  async send(request: ApiRequest, next: Channel): Promise<ApiResponse> {
    if (isRead(request.verb) || request.caller?.anyReplica) return next.send(request);
    const { signal } = request;
    signal?.throwIfAborted();
    // By hand, since AbortSignal.any leaves a reference in a long-lived signal for each call.
    const write = new Abort();
    const unfollow = signal && onAbort(signal, () => write.abort(signal.reason));
    this.#writes.add(write);
    try {
      return await next.send({ ...request, signal: write, guard: this.#guard });
    } finally {
      this.#writes.delete(write);
      unfollow?.();
    }
  }

  /** Ends the writes that are under way. */
  abortWrites(): void {
    for (const write of this.#writes) write.abort(deposed());
  }
}
