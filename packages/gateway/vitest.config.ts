import { defineConfig } from "vitest/config";

export default defineConfig({
  // Property tests take some seconds on a busy machine.
  test: {
    root: import.meta.dirname,
    // No test leaves global state behind, so the files share a process and its modules.
    isolate: false,
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
  },
});
