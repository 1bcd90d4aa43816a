// A contender's process, seen from outside: its figures are the kernel's.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "trimtab/testing";
import type { Command } from "../contenders/contenders.ts";
import { cpuSecondsOf, peakBytesOf } from "./processes.ts";

const IDLE = { milliseconds: 600, cpuSeconds: 0.015 };
const GRACE_MILLISECONDS = 5000;

/** A contender that has been started. */
export class Running implements AsyncDisposable {
  /** When it was started, by `performance.now()`. */
  readonly started = performance.now();
  /** Aborts if it ends, with the end of its output. */
  readonly exited: AbortSignal;
  readonly #child: ChildProcess;
  readonly #logFile: string;
  readonly #tallyFile: string;

  /** Its output goes to a file beside the kubeconfig, as it would to a container's log. */
  constructor([program, ...args]: Command, kubeconfig: string) {
    const folder = dirname(kubeconfig);
    this.#logFile = join(folder, "operator.log");
    const log = openSync(this.#logFile, "w");
    this.#tallyFile = join(folder, "tally");
    const tally = openSync(this.#tallyFile, "w");
    // Nothing is inherited, so that it can find no other cluster, and no setting tunes it.
    const env = { KUBECONFIG: kubeconfig, HOME: folder };
    this.#child = spawn(program, args, { env, cwd: folder, stdio: ["ignore", log, log, tally] });
    closeSync(log);
    closeSync(tally);
    const exit = new AbortController();
    this.exited = exit.signal;
    const kill = (): boolean => this.#child.kill("SIGKILL");
    process.on("exit", kill);
    this.#child.on("error", (error) => exit.abort(error));
    this.#child.on("exit", (code, signal) => {
      process.off("exit", kill);
      const output = readFileSync(this.#logFile, "utf8").slice(-2000);
      exit.abort(new Error(`${program} exited with ${code ?? signal}. Its output ends:\n${output}`));
    });
  }

  /** The time since it was started. */
  get seconds(): number {
    return (performance.now() - this.started) / 1000;
  }

  /** User and system time, of all its threads. */
  get cpuSeconds(): number {
    return cpuSecondsOf(this.#pid);
  }

  /** The most memory that it has had resident. */
  get peakBytes(): number {
    return peakBytesOf(this.#pid);
  }

  /** How many runs it has begun, if it writes a byte to its file descriptor 3 for each. */
  get runs(): number {
    return statSync(this.#tallyFile).size;
  }

  /** What its heap has grown by, after a collection. Only one that calls `reportRetained` survives the question. */
  async retainedBytes(): Promise<number> {
    this.#child.kill("SIGUSR2");
    const answer = () => /retained (-?\d+) bytes/.exec(readFileSync(this.#logFile, "utf8"))?.[1];
    return Number(await waitFor(answer, { signal: this.exited }));
  }

  /** Resolves once it has all but stopped using the CPU, so that work which trails the last status is counted. */
  async idle(signal: AbortSignal): Promise<void> {
    for (let before = -Infinity; this.cpuSeconds - before > IDLE.cpuSeconds;) {
      before = this.cpuSeconds;
      await sleep(IDLE.milliseconds, undefined, { signal });
    }
  }

  /** Stops it as a kubelet would, which also lets `node --cpu-prof` write its profile. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (this.exited.aborted) return;
    this.#child.kill("SIGTERM");
    const grace = setTimeout(() => this.#child.kill("SIGKILL"), GRACE_MILLISECONDS);
    await once(this.exited, "abort");
    clearTimeout(grace);
  }

  get #pid(): number {
    this.exited.throwIfAborted();
    return this.#child.pid ?? NaN;
  }
}
