// When a run ends: its signal, the calls that it has in progress, and the refusal of later ones.
import type { Interruption } from "../definition/outcome.ts";
import { Pending } from "../time/pending.ts";
import { Abort } from "../time/signal.ts";
import type { RunObserver } from "./observer.ts";

const ENDED = new Error("The run has ended.");

/** The lifetime of one run. */
export class Lifetime {
  /** Aborts, with an `Interruption`, if the run is cut short. */
  readonly signal = new Abort();
  /** Aborts when the run ends in any way. */
  readonly ended = new Abort();
  readonly pending = new Pending();
  readonly #observer: RunObserver;
  #ended = false;

  constructor(observer: RunObserver) {
    this.#observer = observer;
  }

  /** Cuts the run short. The handler cannot be killed, but nothing that it asks for is done any more. */
  interrupt(reason: Interruption): void {
    if (this.#ended) return;
    this.#ended = true;
    this.signal.abort(reason);
  }

  end(): void {
    this.#ended = true;
    this.ended.abort(ENDED);
  }

  /** Throws once the run has ended. */
  checkOpen(call: string): void {
    if (!this.#ended) return;
    const why = this.signal.aborted ? ` (${(this.signal.reason as Error).message})` : "";
    throw new Error(
      `${call} was refused, because its run has ended${why}. Await every call before the handler returns, ` +
        `and stop when ctx.signal is aborted.`,
    );
  }

  /** Runs one of the context's asynchronous calls. The run does not end before it has settled. */
  call<T>(name: string, perform: () => Promise<T>): Promise<T> {
    const start = async (): Promise<T> => {
      try {
        this.checkOpen(name);
      } catch (error) {
        // Work that was left running may have nobody to hand its error to.
        if (!this.signal.aborted) this.#observer.log.warn((error as Error).message);
        throw error;
      }
      return this.#observer.blaming(perform);
    };
    return this.pending.handOut(start());
  }
}
