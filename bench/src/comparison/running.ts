// A contender's process, seen from outside: its figures are the kernel's.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "../contenders/contenders.ts";

const IDLE = { milliseconds: 600, cpuSeconds: 0.015 };
let ticksPerSecond: number | undefined;

/** A contender that has been started. */
export class Running implements AsyncDisposable {
  /** When it was started, by `performance.now()`. */
  readonly started = performance.now();
  /** Aborts if it ends, with the end of its output. */
  readonly exited: AbortSignal;
  readonly #child: ChildProcess;

  /** Its output goes to a file beside the kubeconfig, as it would to a container's log. */
  constructor([program, ...args]: Command, kubeconfig: string) {
    const folder = dirname(kubeconfig);
    const logFile = join(folder, "operator.log");
    const log = openSync(logFile, "w");
    // Nothing is inherited, so that it can find no other cluster, and no setting tunes it.
    const env = { KUBECONFIG: kubeconfig, HOME: folder };
    this.#child = spawn(program, args, { env, cwd: folder, stdio: ["ignore", log, log] });
    closeSync(log);
    const exit = new AbortController();
    this.exited = exit.signal;
    const kill = (): boolean => this.#child.kill("SIGKILL");
    process.on("exit", kill);
    this.#child.on("error", (error) => exit.abort(error));
    this.#child.on("exit", (code, signal) => {
      process.off("exit", kill);
      const output = readFileSync(logFile, "utf8").slice(-2000);
      exit.abort(new Error(`${program} exited with ${code ?? signal}. Its output ends:\n${output}`));
    });
  }

  /** User and system time, of all its threads. */
  get cpuSeconds(): number {
    const fields = this.#read("stat").split(") ").at(-1)?.split(" ") ?? [];
    ticksPerSecond ??= Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));
    return (Number(fields[11]) + Number(fields[12])) / ticksPerSecond;
  }

  /** The most memory that it has had resident. */
  get peakBytes(): number {
    return Number(/^VmHWM:\s+(\d+)/m.exec(this.#read("status"))?.[1]) * 1024;
  }

  /** Resolves once it has all but stopped using the CPU, so that work which trails the last status is counted. */
  async idle(signal: AbortSignal): Promise<void> {
    for (let before = -Infinity; this.cpuSeconds - before > IDLE.cpuSeconds;) {
      before = this.cpuSeconds;
      await sleep(IDLE.milliseconds, undefined, { signal });
    }
  }

  /** It is killed, since it is only ever stopped when idle. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (this.exited.aborted) return;
    this.#child.kill("SIGKILL");
    await once(this.exited, "abort");
  }

  #read(file: string): string {
    this.exited.throwIfAborted();
    return readFileSync(`/proc/${this.#child.pid}/${file}`, "utf8");
  }
}
