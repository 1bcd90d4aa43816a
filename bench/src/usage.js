// The operator's side of OperatorProcess. JavaScript, so that no loader adds to what is measured.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/**
 * Answers the benchmark's questions, and ends this process if the benchmark goes.
 * @param {() => number} reconciled
 * @param {readonly number[]} retainedBytes
 * @param {Promise<void>} ready What the answers wait for.
 */
export function reportUsage(reconciled, retainedBytes = [], ready = Promise.resolve()) {
  /** @param {unknown} question */
  const answer = (question) => {
    const { user, system } = process.cpuUsage();
    process.send?.({
      cpuSeconds: (user + system) / 1e6,
      reconciled: reconciled(),
      retainedBytes: question === "collect" ? [...retainedBytes, measureRetained()] : retainedBytes,
    });
  };
  process.on("message", (question) => void ready.then(() => answer(question)));
  process.on("disconnect", () => process.exit(1));
  process.channel?.unref();
}

/** The bytes of heap and buffers that a collection leaves. */
export function measureRetained() {
  setFlagsFromString("--expose-gc");
  // Twice, because buffers are freed by the collection after the one that finds them dead.
  runInNewContext("gc(); gc();");
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}
