import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";
import { parseCLI } from "vitest/node";
import { SlowFirst } from "./support/sequencer.ts";

// These leave nothing in their process, so they share one and load the core once. Any other file gets its own.
const SHARING = [
  "{client,crd,history,model,resource,runtime,validate}/*.test.ts",
  "cli/!(cli|dev).test.ts",
  "kit/!(lifetime).test.ts",
  "plan/!(agreement).test.ts",
  "ship/!(*.sandbox).test.ts",
  "webhook/!(certificates).test.ts",
];

// vitest does not pass `--exclude` on to projects.
const { exclude = [] } = parseCLI(["vitest", ...process.argv.slice(2)], {
  allowUnknownOptions: true,
}).options;
const excluded = [...configDefaults.exclude, ...exclude];

const project = (test: object) => ({
  // Node 20 does not know `await using`.
  oxc: { target: "node20" },
  test: {
    root: import.meta.dirname,
    globalSetup: "./support/global-setup.ts",
    // Longer than the kit's own waits, whose failures say more than a timeout does.
    testTimeout: 90_000,
    hookTimeout: 120_000,
    ...test,
  },
});

export default defineConfig({
  test: {
    root: import.meta.dirname,
    // Most tests wait for the cluster, so two cores have room for three files.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    sequence: { sequencer: SlowFirst },
    projects: [
      project({ name: "e2e-isolated", exclude: [...excluded, ...SHARING] }),
      project({ name: "e2e-sharing", include: SHARING, exclude: excluded, isolate: false }),
    ],
  },
});
