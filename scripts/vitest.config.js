// Every suite as a project of one run, so that all their files share one queue. It is not at the root, where
// `npx vitest` would find it from a suite that has no configuration of its own.
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import e2e from "../e2e/vitest.config.ts";
import { findSuites } from "./workspace.js";

export default defineConfig({
  test: {
    // Most tests wait for a cluster, so two cores have room for four files.
    maxWorkers: Math.max(4, availableParallelism() + 1),
    sequence: e2e.test?.sequence,
    // Projects do not nest, so those of e2e are listed in its place.
    projects: findSuites().flatMap((suite) => (suite === "e2e" ? (e2e.test?.projects ?? []) : [suite])),
  },
});
