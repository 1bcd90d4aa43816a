import { defineConfig } from "vitest/config";

export default defineConfig({
  // Property tests take some seconds on a busy machine.
  test: {
    root: import.meta.dirname,
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
  },
});
