// One replica's process, and the proxy that is its only way to the API server.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { FaultProxy } from "@trimtab/testing";
import type { Note } from "./journal.ts";

/** What all replicas share. */
export interface Setting {
  readonly folder: string;
  readonly program: string;
  readonly leaseSeconds: number;
  readonly note: (process: string, note: Note) => void;
}

/** A place for a process. Each that fills it has a name of its own: `a1`, `a2` and so on. */
export class Replica {
  readonly letter: string;
  readonly proxy: FaultProxy;
  readonly #setting: Setting;
  #lives = 0;
  #started = 0;
  #child: ChildProcess | undefined;

  constructor(letter: string, proxy: FaultProxy, setting: Setting) {
    this.letter = letter;
    this.proxy = proxy;
    this.#setting = setting;
  }

  get #name(): string {
    return `${this.letter}${this.#lives}`;
  }

  /** Whether it has lately renewed the Lease. */
  get seemsToLead(): boolean {
    // A leader renews almost three times in this.
    const since = Math.max(this.#started, Date.now() - this.#setting.leaseSeconds * 375);
    return this.proxy.writes.some(
      ({ resource, status, time }) => resource === "leases" && status === 200 && time > since,
    );
  }

  start(): void {
    const { folder, program, leaseSeconds, note } = this.#setting;
    this.#lives++;
    this.#started = Date.now();
    const name = this.#name;
    const log = openSync(join(folder, `${name}.log`), "a");
    const words = ["--expose-gc", program, folder, name, this.proxy.kubeconfig, String(leaseSeconds)];
    const child = (this.#child = spawn(process.execPath, words, { stdio: ["ignore", log, log, "ipc"] }));
    closeSync(log);
    child.once("exit", () => this.#child === child && note(name, { what: "crashed" }));
  }

  async kill(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    // One that has been asked to stop must keep the rules until it has gone.
    if (signal === "SIGKILL") this.#setting.note(this.#name, { what: "killed" });
    await once(child, "exit");
    this.#setting.note(this.#name, { what: "killed" });
  }

  /** Gives the function that thaws it. */
  freeze(): () => void {
    const [child, name] = [this.#child, this.#name];
    child?.kill("SIGSTOP");
    this.#setting.note(name, { what: "frozen" });
    return () => {
      this.#setting.note(name, { what: "thawed" });
      child?.kill("SIGCONT");
    };
  }
}
