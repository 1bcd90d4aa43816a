// The time as a replayed handler sees it. Other code in the process goes on seeing the real one.
import { AsyncLocalStorage } from "node:async_hooks";

/** Gives the recorded times in turn, and then stands still. */
export class RecordedClock {
  /** What `Date` says: the last answer, or the start of the run. */
  current: number;
  readonly #answers: number[];

  constructor(started: number, answers: readonly number[]) {
    this.current = started;
    this.#answers = [...answers];
  }

  /** The next answer of `ctx.now()`. */
  next(): Date {
    this.current = this.#answers.shift() ?? this.current;
    return new Date(this.current);
  }
}

const clocks = new AsyncLocalStorage<RecordedClock>();
let users = 0;
let restore: (() => void) | undefined;

/** Runs `work` with `Date` telling the clock's time. */
export async function withClock<T>(clock: RecordedClock, work: () => Promise<T>): Promise<T> {
  if (users++ === 0) restore = replaceDate();
  try {
    return await clocks.run(clock, work);
  } finally {
    if (--users === 0) restore?.();
  }
}

function replaceDate(): () => void {
  const Real = Date;
  const now = (): number => clocks.getStore()?.current ?? Real.now();
  const replacement = new Proxy(Real, {
    apply: () => new Real(now()).toString(),
    construct: (_real, given, target) =>
      Reflect.construct(Real, given.length > 0 ? given : [now()], target) as Date,
    get: (_real, name): unknown => (name === "now" ? now : Reflect.get(Real, name)),
  });
  globalThis.Date = replacement;
  return () => {
    if (globalThis.Date === replacement) globalThis.Date = Real;
  };
}
