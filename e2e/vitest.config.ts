import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 does not know `await using`.
  oxc: { target: "node20" },
  test: {
    root: import.meta.dirname,
    globalSetup: "./support/global-setup.ts",
    // Most tests wait for the cluster, so one core is not enough reason to run only one file at a time.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // Longer than the kit's own waits, whose failures say more than a timeout does.
    testTimeout: 90_000,
    hookTimeout: 120_000,
  },
});
