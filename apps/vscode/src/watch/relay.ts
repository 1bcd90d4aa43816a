// Runs `trimtab open`, which serves a deployed operator's Pods on loopback for as long as it lives.
import { spawn } from "node:child_process";
import type { GatewayAddress } from "@trimtab/protocol";
import { cannotRun, type Program } from "../project/child.ts";
import { parseAddress } from "./target.ts";

const MOST_TEXT = 8000;
const LAST_STOP_MS = 3000;
const CHOICE = /^ +--operator (\S+) --operator-namespace (\S+)\s*$/gm;

/** One of several operators in a cluster. */
export interface Deployed {
  readonly name: string;
  readonly namespace: string;
}

/** Why a relay did not start, or has ended. */
export class RelayError extends Error {
  /** The operators to choose from, if it found several. */
  readonly choices: readonly Deployed[];

  constructor(code: number | null, stderr: string) {
    const said = stderr.split(/^error: /m).at(-1) ?? "";
    super(said.replace(/^Serving .*$/m, "").trim() || `trimtab open ended with ${code ?? "a signal"}.`);
    const listed = code === 2 ? [...stderr.matchAll(CHOICE)] : [];
    this.choices = listed.map(([, name = "", namespace = ""]) => ({ name, namespace }));
  }
}

/** A relay that runs. */
export interface Relay {
  readonly address: GatewayAddress;
  /** Resolves when its process has ended, with what that said. */
  readonly ended: Promise<Error>;
}

/** Starts a relay, which `signal` ends. It rejects with a `RelayError` if the command fails. */
export function startRelay([program, ...words]: Program, cwd: string, signal: AbortSignal): Promise<Relay> {
  signal.throwIfAborted();
  const env = { ...process.env, NO_COLOR: "1" };
  // A group, since the program may be npm, which does not pass a signal on.
  const hasGroup = process.platform !== "win32";
  const child = spawn(program, words, { cwd, env, detached: hasGroup, stdio: ["ignore", "pipe", "pipe"] });
  const kill = (how: NodeJS.Signals) => {
    try {
      if (hasGroup && child.pid) process.kill(-child.pid, how);
      else child.kill(how);
    } catch {
      // It has ended already.
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const stop = () => {
    kill("SIGTERM");
    timer ??= setTimeout(() => kill("SIGKILL"), LAST_STOP_MS).unref();
  };
  signal.addEventListener("abort", stop);
  process.on("exit", stop);

  const output = { stdout: "", stderr: "" };
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    output.stderr = (output.stderr + text).slice(-MOST_TEXT);
  });
  const ended = new Promise<Error>((resolve) => {
    child.on("error", (error) => resolve(new Error(cannotRun(program, error))));
    child.on("close", (code) => resolve(new RelayError(code, output.stderr)));
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    process.off("exit", stop);
  });
  return new Promise((resolve, reject) => {
    void ended.then(reject);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = (output.stdout + text).split("\n");
      output.stdout = lines.pop()?.slice(-MOST_TEXT) ?? "";
      for (const { url, token } of lines.flatMap((line) => parseAddress(line) ?? []))
        if (token) resolve({ address: { url, token }, ended });
    });
  });
}
