// Runs a program to its end, within limits.
import { spawn } from "node:child_process";

const MOST_OUTPUT = 32_000_000;
const MOST_ERRORS = 4000;

/** A program and its first arguments. No shell reads them. */
export type Program = readonly [string, ...string[]];

/** How a program ended. `stderr` is only the end of what it wrote there. */
export interface Ended {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Where a program runs, and for how long at most. */
export interface RunOptions {
  readonly cwd: string;
  readonly seconds: number;
  readonly signal: AbortSignal;
  /** How many characters it may print. */
  readonly mostOutput?: number;
  /** Hears what it writes to standard error, as it comes. */
  readonly onStderr?: (text: string) => void;
}

/** Rejects if the program cannot start, or passes a limit. It leaves none of the program's children behind. */
export function run([program, ...words]: Program, options: RunOptions): Promise<Ended> {
  const { cwd, seconds, signal, mostOutput = MOST_OUTPUT, onStderr } = options;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const hasGroup = process.platform !== "win32";
    const env = { ...process.env, NO_COLOR: "1" };
    const child = spawn(program, words, { cwd, env, detached: hasGroup, stdio: ["ignore", "pipe", "pipe"] });
    const output = { stdout: "", stderr: "" };
    const kill = () => {
      try {
        if (hasGroup && child.pid) process.kill(-child.pid, "SIGKILL");
        else child.kill("SIGKILL");
      } catch {
        // All have ended already.
      }
    };
    const release = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    };
    const fail = (message: string) => {
      release();
      kill();
      reject(new Error(message));
    };
    const cancel = () => fail("It was cancelled.");
    const timer = setTimeout(
      () => fail(`It did not end within ${seconds} s, and was stopped.`),
      seconds * 1000,
    );
    signal.addEventListener("abort", cancel);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (output.stdout.length < mostOutput) output.stdout += text;
      else fail(`It printed over ${Math.floor(mostOutput / 1e6)} MB, and was stopped.`);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      output.stderr = (output.stderr + text).slice(-MOST_ERRORS);
      onStderr?.(text);
    });
    child.on("error", (error) => fail(cannotRun(program, error)));
    // Its own children would hold the pipes open.
    child.on("exit", kill);
    child.on("close", (code) => {
      release();
      resolve({ code, ...output });
    });
  });
}

/** Why a program did not start, and the fix. */
export function cannotRun(program: string, { message }: Error): string {
  return `Cannot run ${program}: ${message}. Put it on PATH. For Node.js, the setting trimtab.nodePath also does.`;
}

/** What a program printed. If it fails, the error has what it said. */
export async function outputOf(program: Program, options: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await run(program, options);
  if (code === 0) return stdout.trim();
  throw new Error(stderr.trim().replace(/^error: /m, "") || `${program[0]} ended with code ${code}.`);
}
