import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { measuredNode } from "./node.ts";

/** What a process has used since it started. */
export interface Usage {
  readonly cpuSeconds: number;
  /** How many different objects it has reconciled. */
  readonly reconciled: number;
  /** The heap and buffers that were left after a collection, each time that it looked. */
  readonly retainedBytes: readonly number[];
}

/** An operator in a process of its own, with no loader and no flags. It answers any message with its usage. */
export class OperatorProcess implements Disposable {
  /** Aborts when the process ends. */
  readonly exited: AbortSignal;
  readonly #child: ChildProcess;

  constructor(script: URL, ...args: string[]) {
    const exit = new AbortController();
    this.exited = exit.signal;
    this.#child = fork(script, args, {
      execPath: measuredNode(),
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#child.on("exit", (code, signal) =>
      exit.abort(new Error(`The operator exited with ${code ?? signal}.`)),
    );
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** With `collect`, the last of `retainedBytes` is from now. That collection is not in the CPU time. */
  async usage({ collect = false } = {}): Promise<Usage> {
    this.exited.throwIfAborted();
    this.#child.send(collect ? "collect" : "usage");
    const [usage] = (await once(this.#child, "message", { signal: this.exited })) as [Usage];
    return usage;
  }

  kill(signal: NodeJS.Signals): void {
    this.exited.throwIfAborted();
    this.#child.kill(signal);
  }

  [Symbol.dispose](): void {
    this.#child.kill("SIGKILL");
  }
}
