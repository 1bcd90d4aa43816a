import { defineConfig } from "vitest/config";

// Longer than the test kit's own waits, whose failures show the object's last state.
export default defineConfig({ test: { testTimeout: 60_000, hookTimeout: 120_000 } });
