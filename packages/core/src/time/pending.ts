// A forgotten `await` must neither crash the process with an unhandled rejection nor let a run whose write
// failed count as ready. So the promises that a context hands out know whether anyone looked at them.

class Watched<T> extends Promise<T> {
  looked = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  override then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.looked = true;
    return super.then(onFulfilled, onRejected);
  }
}

/** The calls of one run that have not settled. */
export class Pending {
  readonly #open = new Set<Promise<unknown>>();
  readonly #failed: { promise: Watched<unknown>; error: unknown }[] = [];
  /** Shared by all who wait, since hundreds of applies may each wait for hundreds of others. */
  #settling: Promise<unknown> | undefined;

  get isEmpty(): boolean {
    return this.#open.size === 0;
  }

  /** Has `settled` wait for a promise too. */
  include<T>(promise: Promise<T>): Promise<T> {
    const close = (): void => void this.#open.delete(promise);
    this.#open.add(promise);
    promise.then(close, close);
    return promise;
  }

  /** The same for a promise that goes to the user, whose failure `settled` reports if they never looked. */
  handOut<T>(promise: Promise<T>): Promise<T> {
    const watched: Watched<T> = new Watched<T>((resolve, reject) => {
      this.include(promise).then(resolve, (error: Error) => {
        if (!watched.looked) this.#failed.push({ promise: watched, error });
        reject(error);
      });
    });
    void Promise.prototype.then.call(watched, undefined, () => undefined);
    return watched;
  }

  /** Resolves when nothing is open, with the first failure that nobody awaited. */
  async settled(): Promise<{ error: unknown } | undefined> {
    while (this.#open.size > 0)
      await (this.#settling ??= Promise.allSettled(this.#open).then(() => (this.#settling = undefined)));
    return this.#failed.find(({ promise }) => !promise.looked);
  }
}
