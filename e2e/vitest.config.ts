import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 does not know `await using`.
  oxc: { target: "node20" },
  test: {
    root: import.meta.dirname,
    globalSetup: "./support/global-setup.ts",
    // Longer than the kit's own waits, whose failures say more than a timeout does.
    testTimeout: 90_000,
    hookTimeout: 120_000,
  },
});
