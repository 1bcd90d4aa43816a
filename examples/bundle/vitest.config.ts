import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Longer than the test kit's own waits, whose failures show the object's last state.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Trimtab is linked here, and not installed, so Vitest would take its build for sources to compile.
    server: { deps: { external: [/\/dist\/(chunks\/)?[^/]+\.js$/] } },
  },
});
