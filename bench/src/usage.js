// The operator's side of OperatorProcess. JavaScript, so that no loader adds to what is measured.
import { existsSync, readFileSync } from "node:fs";

/**
 * Answers the benchmark's questions, and ends this process if the benchmark goes.
 * @param {() => number} reconciled
 * @param {readonly number[]} retainedBytes
 */
export function reportUsage(reconciled, retainedBytes = []) {
  process.on("message", () => {
    const { user, system } = process.cpuUsage();
    process.send?.({
      cpuSeconds: (user + system) / 1e6,
      peakRssBytes: peakRssBytes(),
      reconciled: reconciled(),
      retainedBytes,
    });
  });
  process.on("disconnect", () => process.exit(1));
  process.channel?.unref();
}

function peakRssBytes() {
  // On Linux, maxRSS starts from the size of the parent that forked this process.
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  return Number(/^VmHWM:\s+(\d+)/m.exec(status)?.[1] ?? process.resourceUsage().maxRSS) * 1024;
}
