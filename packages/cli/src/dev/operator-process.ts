// The parent's handle on one process that runs the operator.
import { fork, type ChildProcess } from "node:child_process";
import type { Action, Explanation, Inquiry, OperatorEvent } from "@trimtab/protocol/record";
import { Failure } from "../failure.ts";
import {
  WORKER_ENTRY,
  type Call,
  type Order,
  type Outline,
  type Placement,
  type Report,
} from "./messages.ts";
import { Pulse } from "./pulse.ts";

/** Who hears of a process. */
export interface Listener {
  imported(file: string): void;
  event(event: OperatorEvent): void;
  /** It ended after it had started, and nobody had asked it to. */
  crashed(how: string): void;
  /** It has stopped answering since its operator began to start, or that is over. */
  frozen(isFrozen: boolean): void;
}

// A handler that spins never gets to read the order to stop.
const STOP_TIMEOUT = 2500;

/** One load of the user's code. */
export class OperatorProcess {
  /** Rejects with a `Failure` if the code cannot be loaded. */
  readonly loaded: Promise<Outline>;
  /** Where it serves metrics, once it has started. */
  metricsUrl: string | undefined;
  readonly #life = new AbortController();
  /** Aborted when the process has ended. */
  readonly ended = this.#life.signal;
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;
  readonly #calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #listener: Listener;
  #pulse: Pulse | undefined;
  #waiting: { resolve(report: Report): void; reject(error: Error): void } | undefined;
  #state: "loading" | "running" | "stopping" | "ended" = "loading";
  #lastCall = 0;

  constructor(entry: string, env: NodeJS.ProcessEnv, listener: Listener) {
    this.#listener = listener;
    // A credential plugin may ask for a login.
    const stdio = [process.stdin.isTTY ? "inherit" : "ignore", "inherit", "inherit", "ipc"] as const;
    this.#child = fork(process.argv[1] ?? "", [], {
      env: { ...env, [WORKER_ENTRY]: entry },
      stdio: [...stdio],
    });
    this.#child.on("message", (report: Report) => this.#receive(report));
    this.#ended = new Promise((resolve) => {
      const end = (how: string): void => {
        const failure = new Failure(`The operator's process ended ${how}.`);
        for (const waiter of [this.#waiting, ...this.#calls.values()]) waiter?.reject(failure);
        this.#pulse?.stop();
        if (this.#state === "running") listener.crashed(how);
        this.#life.abort();
        resolve((this.#state = "ended"));
      };
      this.#child.on("close", (code, signal) => end(signal ? `by ${signal}` : `with code ${code}`));
      this.#child.on("error", (error) => end(`with ${error.message}`));
    });
    this.loaded = this.#next().then((report) => (report as Report & { type: "loaded" }).outline);
  }

  /** Starts the operator, or as a `stand-in` only its webhooks. */
  async start(placement: Placement, type: "start" | "stand-in" = "start"): Promise<void> {
    if (this.#state === "ended") throw new Failure("The operator's process ended before it could start.");
    if (type === "start") this.#pulse = new Pulse((isSilent) => this.#listener.frozen(isSilent));
    this.#send({ type, placement });
    await this.#next();
  }

  /** Stops the stand-in. */
  standDown(): void {
    this.#send({ type: "stand-down" });
  }

  async act(action: Action): Promise<boolean> {
    return this.#state === "running" && (await this.#call({ type: "act", action })) === true;
  }

  async explain(inquiry: Inquiry): Promise<Explanation | undefined> {
    if (this.#state !== "running") throw new Error("The operator is being reloaded.");
    return (await this.#call({ type: "explain", inquiry })) as Explanation | undefined;
  }

  async stop(): Promise<void> {
    const kill = (): unknown => this.#child.kill("SIGKILL");
    if (this.#state === "running") this.#send({ type: "stop" });
    else if (this.#state === "loading") kill();
    if (this.#state !== "ended") this.#state = "stopping";
    const timer = setTimeout(kill, STOP_TIMEOUT);
    await this.#ended;
    clearTimeout(timer);
  }

  #call(call: Call): Promise<unknown> {
    const id = ++this.#lastCall;
    this.#send({ ...call, id });
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
  }

  #next(): Promise<Report> {
    return new Promise((resolve, reject) => (this.#waiting = { resolve, reject }));
  }

  #send(order: Order): void {
    // If the channel is gone, so is the process, and its end is told.
    this.#child.send(order, () => undefined);
  }

  #receive(report: Report): void {
    const listener = this.#listener;
    this.#pulse?.feel();
    if (report.type === "started" && this.#state === "loading") this.#state = "running";
    if (report.type === "imported") listener.imported(report.file);
    else if (report.type === "event") listener.event(report.event);
    else if (report.type === "metrics") this.metricsUrl = report.url;
    else if (report.type === "failed") this.#waiting?.reject(new Failure(report.message, ...report.hints));
    else if (["loaded", "started", "standing-in"].includes(report.type)) this.#waiting?.resolve(report);
    else if (report.type === "answer") {
      const call = this.#calls.get(report.id);
      this.#calls.delete(report.id);
      if (report.problem === undefined) call?.resolve(report.value);
      else call?.reject(new Error(report.problem));
    }
  }
}
