// A process that is killed runs no exit handler, so cleanup cannot be its own job. A second, tiny process
// holds the other end of a pipe, and cleans up when the kernel closes it.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import type { Socket } from "node:net";
import { resolve } from "node:path";

// Inline, so that it is found wherever this module is bundled to. It reads "+PID" and "-PID" lines.
const REAPER = `
const groups = new Set();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => {});
const signal = (group, name) => {
  try { return process.kill(-group, name); } catch { return false; }
};
require("node:readline").createInterface({ input: process.stdin })
  .on("line", (line) => groups[line[0] === "+" ? "add" : "delete"](Number(line.slice(1))))
  .on("close", async () => {
    for (const group of groups) signal(group, "SIGKILL");
    for (let turn = 0; turn < 50 && [...groups].some((group) => signal(group, 0)); turn++) {
      await new Promise((resume) => setTimeout(resume, 20));
    }
    require("node:fs").rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 });
  });
`;

// The program starts only once the reaper has been told of it, so it is never alive and unknown.
const GATE = 'read go && exec "$@"';

const OUTPUT_LIMIT = 16_384;

/** A program that cannot outlive this process. */
export interface Program {
  /** Resolves with the exit code, which is `null` after a signal. */
  readonly exited: Promise<number | null>;
  readonly running: boolean;
  /** The end of what it printed. */
  readonly output: string;
  kill(): Promise<void>;
}

/** A private folder and the programs that work in it. All are removed when this process ends, however it ends. */
export class Scratch implements AsyncDisposable {
  readonly folder: string;
  readonly #reaper;
  readonly #reaped;
  readonly #programs = new Set<Program>();
  #disposed = false;

  constructor(parent: string, prefix: string) {
    this.folder = resolve(parent, prefix + randomBytes(6).toString("hex"));
    this.#reaper = spawn(process.execPath, ["--eval", REAPER, this.folder], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: { ...process.env, NODE_OPTIONS: "" },
    });
    this.#reaped = once(this.#reaper, "exit").catch(() => {});
    this.#reaper.stdin.on("error", () => {});
    this.#reaper.unref();
    (this.#reaper.stdin as Socket).unref();
    try {
      mkdirSync(this.folder, { mode: 0o700 });
    } catch (error) {
      this.#reaper.kill("SIGKILL");
      throw error;
    }
  }

  /** Starts a program in a process group of its own, so that Ctrl-C reaches only its parent. */
  spawn(command: string, args: readonly string[], env: NodeJS.ProcessEnv): Program {
    if (this.#disposed) throw new Error(`Cannot start ${command}: the control plane has been stopped.`);
    const child = spawn("/bin/sh", ["-c", GATE, "sh", command, ...args], {
      cwd: this.folder,
      detached: true,
      env,
    });
    const { pid } = child;
    let output = "";
    let running = true;
    const keep = (text: string) => (output = (output + text).slice(-OUTPUT_LIMIT));
    const exited = new Promise<number | null>((settle) => {
      child.on("close", settle).on("error", (error) => {
        keep(error.message);
        settle(null);
      });
    }).finally(() => {
      running = false;
      this.#programs.delete(program);
      if (pid) this.#reaper.stdin.write(`-${pid}\n`);
    });
    const program: Program = {
      exited,
      get running() {
        return running;
      },
      get output() {
        return output;
      },
      async kill() {
        try {
          if (running && pid) process.kill(-pid, "SIGKILL");
        } catch {
          // It has just ended by itself.
        }
        await exited;
      },
    };
    if (pid) {
      child.stdout.setEncoding("utf8").on("data", keep);
      child.stderr.setEncoding("utf8").on("data", keep);
      child.stdin.on("error", () => {});
      this.#reaper.stdin.write(`+${pid}\n`, () => child.stdin.end("go\n"));
    }
    this.#programs.add(program);
    return program;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposed = true;
    await Promise.all([...this.#programs].map((program) => program.kill()));
    this.#reaper.ref();
    this.#reaper.stdin.end();
    await this.#reaped;
  }
}

/** The last lines that a program printed, for an error's message. */
export function lastLines(program: Program): string {
  return program.output.trim().split("\n").slice(-12).join("\n");
}

/** Waits for a program to succeed. It is killed when `signal` aborts. */
export async function completion(program: Program, name: string, signal: AbortSignal): Promise<void> {
  const kill = () => void program.kill();
  signal.addEventListener("abort", kill);
  if (signal.aborted) kill();
  const code = await program.exited;
  signal.removeEventListener("abort", kill);
  signal.throwIfAborted();
  if (code !== 0) throw new Error(`${name} failed:\n${lastLines(program)}`);
}
