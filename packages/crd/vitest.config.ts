import { defineConfig } from "vitest/config";

// Property tests take some seconds on a busy machine.
export default defineConfig({ test: { root: import.meta.dirname, testTimeout: 60_000 } });
