import { execFileSync } from "node:child_process";

function table() {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith("Z"))
    .map(([pid, parent, , ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command: words.join(" "),
    }));
}

/** The live processes below one process. */
export function descendantsOf(ancestor: number): { pid: number; command: string }[] {
  const all = table().filter(({ command }) => !command.startsWith("ps "));
  const below = (pid: number): typeof all =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(ancestor);
}

/** Those of the processes that still run. */
export function survivors<T extends { pid: number }>(processes: readonly T[]): T[] {
  const alive = new Set(table().map(({ pid }) => pid));
  return processes.filter(({ pid }) => alive.has(pid));
}
