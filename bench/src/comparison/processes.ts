// What the kernel knows of a process.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

let ticksPerSecond: number | undefined;

/** User and system time, of all its threads. */
export function cpuSecondsOf(pid: number): number {
  const fields = statOf(pid);
  ticksPerSecond ??= Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));
  return (Number(fields[11]) + Number(fields[12])) / ticksPerSecond;
}

/** The most memory that it has had resident. */
export function peakBytesOf(pid: number): number {
  return Number(/^VmHWM:\s+(\d+)/m.exec(read(pid, "status"))?.[1]) * 1024;
}

/** The child of this process that was started with an argument. */
export function findChild(argument: string): number {
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    try {
      if (Number(statOf(pid)[1]) === process.pid && read(pid, "cmdline").split("\0").includes(argument))
        return pid;
    } catch {
      // It has just ended.
    }
  }
  throw new Error(`No child of this process was started with ${argument}.`);
}

// The fields after the program's name, which may have spaces in it.
function statOf(pid: number): string[] {
  return read(pid, "stat").split(") ").at(-1)?.split(" ") ?? [];
}

function read(pid: number, file: string): string {
  return readFileSync(`/proc/${pid}/${file}`, "utf8");
}
