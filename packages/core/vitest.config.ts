import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 does not know `await using`.
  oxc: { target: "node20" },
  test: {
    root: import.meta.dirname,
    // No test leaves global state behind, so the files share a process and its modules.
    isolate: false,
    // Property tests take some seconds on a busy machine.
    testTimeout: 60_000,
    typecheck: { enabled: true, include: ["src/**/*.test-d.ts"], tsconfig: "./tsconfig.type-tests.json" },
  },
});
