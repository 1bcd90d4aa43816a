import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    // No test leaves global state behind, so the files share a process and its modules.
    isolate: false,
    // Property tests take some seconds on a busy machine.
    testTimeout: 60_000,
  },
});
