// Runs the workspaces' test suites with vitest, after installing the programs that they need.
import { basename, join, relative } from "node:path";
import { findSuites, root } from "./workspace.js";

/** @import { TestSpecification } from "vitest/node" */
/** @import { Report } from "./report.js" */

// Side by side on two cores, a test takes up to ten times as long as alone. A timeout is only to end a hang.
const CROWDED = { testTimeout: 180_000, hookTimeout: 180_000 };

const CONTROL_PLANE = "a control plane";

// The programs that test files need, by their paths. `ensure` installs one, or throws the command that would.
const NEEDS = [
  {
    program: CONTROL_PLANE,
    by: /^(?!packages\/)/,
    ensure: async () => (await import("trimtab/testing")).ensureBinaries(),
  },
  {
    program: "chromium",
    by: /\.(browser|editor)\.test\.ts$/,
    ensure: async () => (await import("../e2e/support/chromium.ts")).ensureChromium(),
  },
  {
    program: "code-server",
    by: /\.editor\.test\.ts$/,
    ensure: async () => (await import("../e2e/support/code-server.ts")).ensureCodeServer(),
  },
  {
    program: "Prometheus",
    by: /\.prometheus\.test\.ts$/,
    ensure: async () => (await import("../e2e/support/prometheus.ts")).ensurePrometheus(),
  },
  {
    program: "Lua",
    by: /\.lua\.test\.ts$/,
    ensure: async () => (await import("../e2e/support/lua.ts")).ensureLua(),
  },
  {
    program: "Helm",
    by: /\.(helm|sandbox)\.test\.ts$/,
    ensure: async () => (await import("../e2e/support/helm.ts")).ensureHelms(),
  },
  {
    program: "crane, bubblewrap and Node 24",
    by: /\.crane\.test\.ts$/,
    ensure: async () => (await import("../e2e/support/image-tools.ts")).ensureImageTools(),
  },
  {
    program: "a sandbox for Pods",
    by: /\.sandbox\.test\.ts$/,
    ensure: async () => (await import("../e2e/ship/sandbox/requirements.ts")).ensureRequirements(),
  },
];

/**
 * Runs every suite, or the one that is named, narrowed by vitest's own arguments.
 * @param {string[]} args
 * @param {Report} report
 */
export async function runSuites([name, ...vitestArgs], report) {
  const suites = findSuites();
  const suite = suites.find((suite) => name === suite || name === basename(suite));
  if (name !== undefined && !suite) {
    const names = suites.map((suite) => basename(suite)).join(", ");
    report.failures.push(`There is no suite ${JSON.stringify(name)}. Choose from: ${names}.`);
    return;
  }
  try {
    await runVitest(suite, vitestArgs, report);
    if (process.exitCode && report.failures.length === 0) throw new Error("Look above for the cause.");
  } catch (error) {
    // As when a global set-up fails, or no file matches the filter.
    report.failures.push(`The run, outside its tests\n    ${String(error)}`);
  }
}

/**
 * @param {string | undefined} suite
 * @param {string[]} args
 * @param {Report} report
 */
async function runVitest(suite, args, report) {
  // vitest's own command sets this. Without it, Vite would choose "development".
  process.env.NODE_ENV ??= "test";
  const { createVitest, parseCLI } = await import("vitest/node");
  const { filter, options } = parseCLI(["vitest", "run", ...args]);
  const { exclude, ...rest } = options;
  process.chdir(join(root, suite ?? "."));
  const vitest = await createVitest("test", {
    config: suite ? undefined : "scripts/vitest.config.js",
    reporters: ["default"],
    cliExclude: exclude,
    ...rest,
    watch: false,
  });
  try {
    if (!suite) for (const { config } of vitest.projects) Object.assign(config, CROWDED);
    const files = await vitest.getRelevantTestSpecifications(filter);
    const unfit = await findUnfit(files, report);
    setAuthoritiesAside();
    const fit = files.filter((file) => !unfit.includes(file)).map(({ moduleId }) => moduleId);
    if (unfit.length === 0) report.add(await vitest.start(filter));
    else if (fit.length > 0) report.add(await vitest.start(fit));
  } finally {
    await vitest.close();
  }
}

// With NODE_EXTRA_CA_CERTS, each Node process first parses every authority, which takes longer than the rest of its
// start. Only the tests that install from a registry need them, and e2e/package/checkout.ts gives them back.
function setAuthoritiesAside() {
  if (!process.env.NODE_EXTRA_CA_CERTS) return;
  process.env.TRIMTAB_REGISTRY_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  delete process.env.NODE_EXTRA_CA_CERTS;
}

/**
 * Installs what the files need. Those whose programs cannot be installed are returned, and reported as skipped.
 * @param {TestSpecification[]} files
 * @param {Report} report
 */
async function findUnfit(files, report) {
  const unregister = (await import("tsx/esm/api")).register();
  const attempts = NEEDS.map(async ({ program, by, ensure }) => {
    const needy = files.filter(({ moduleId }) => by.test(relative(root, moduleId)));
    if (needy.length === 0) return [];
    try {
      await ensure();
      return [];
    } catch (error) {
      if (!(error instanceof Error && "installCommand" in error)) throw error;
      console.error(error.message);
      // All the files of a suite need the control plane, so the suite is named in their place.
      const places = needy.map((file) =>
        program === CONTROL_PLANE ? file.project.config.root : file.moduleId,
      );
      const advice = `it needs ${program}. To install it: ${String(error.installCommand)}`;
      for (const place of new Set(places)) report.skips.push(`${relative(root, place)}: ${advice}`);
      return needy;
    }
  });
  return (await Promise.all(attempts).finally(unregister)).flat();
}
