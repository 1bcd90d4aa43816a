// What an operator does for a process that is its own: it answers for errors that nobody catches, and ends it.
// Node would print such an error as it is, secrets and all, and one object's would stop the work on every other.
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { currentSuspect, followSuspects, type Suspect } from "../events/suspects.ts";

/** An operator that looks after its process. */
export interface Guarded {
  /** Logs an error that nobody caught, and tells the plugins if it `isFatal`. */
  report(error: unknown, suspect: Suspect | undefined, isFatal: boolean): Promise<void>;
  stop(): Promise<void>;
}

// In milliseconds: for the stop after a crash, for the last lines of the log, and for the `exit` listeners.
const LAST_STOP = 5000;
const LAST_LINES = 2000;
const LAST_LISTENERS = 2000;

const guarded = new Set<Guarded>();
let hasCrashed = false;

/** From now on, a handler's floating promise that is rejected fails its run, and any other uncaught error stops this operator. */
export function guardProcess(operator: Guarded): void {
  if (guarded.size === 0) process.on("unhandledRejection", onRejection).on("uncaughtException", onException);
  guarded.add(operator);
  followSuspects();
}

/** Ends the process, also if nobody reads its output. */
export async function exit(code: number): Promise<never> {
  await Promise.race([new Promise((resolve) => process.stdout.write("", resolve)), sleep(LAST_LINES)]);
  // A logger such as pino flushes in an `exit` listener, and retries there without end. Only a thread can end that.
  if (process.listenerCount("exit") > 0) {
    const watchdog = `setTimeout(() => process.kill(process.pid, "SIGKILL"), ${LAST_LISTENERS})`;
    try {
      new Worker(watchdog, { eval: true, execArgv: [], env: {} });
    } catch {
      // Node's permission model may forbid threads.
    }
  }
  process.exit(hasCrashed ? 1 : code);
}

function onRejection(error: unknown): void {
  const suspect = currentSuspect();
  if (suspect) return suspect.rejected(error);
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(" ")}`;
  const isTolerated = /--unhandled-rejections[= ](warn|none)/.test(flags);
  // As Node does, unless the program has made its own arrangements.
  if (!isTolerated && process.listenerCount("unhandledRejection") === 1) throw error;
}

function onException(error: unknown): void {
  // A program with a listener of its own decides for itself whether to go on. Node adds one that decides nothing as
  // soon as any library loads `node:domain`.
  const listeners = process
    .listeners("uncaughtException")
    .filter(({ name }) => name !== "domainUncaughtExceptionClear");
  const isFatal = listeners.length === 1 && !hasCrashed;
  hasCrashed ||= isFatal;
  const suspect = currentSuspect();
  const handled = [...guarded].map(async (operator) => {
    await operator.report(error, suspect, isFatal);
    if (isFatal) await operator.stop();
  });
  if (isFatal) void Promise.race([Promise.allSettled(handled), sleep(LAST_STOP)]).then(() => exit(1));
}
