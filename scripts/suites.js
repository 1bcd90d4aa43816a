// Runs the workspaces' test suites, and counts the results from their reports.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { describeDurations } from "./durations.js";
import { REPORT } from "./report.js";
import { root, turbo } from "./workspace.js";

/** @typedef {{ passed: number, failures: string[], durations?: string }} Tally */

// It takes longer than all the others together, so it starts at once and they go by beside it.
const LONGEST = "e2e";
// Side by side on two cores, a test takes up to ten times as long as alone. A timeout is only to end a hang.
const CROWDED = ["--testTimeout=180000", "--hookTimeout=180000"];
// The programs that a test file needs, by how its name ends. `ensure` installs one, or says how to.
const NEEDS = [
  {
    program: "chromium",
    endings: [".browser.test.ts", ".editor.test.ts"],
    ensure: async () => (await import("../e2e/support/chromium.ts")).ensureChromium(),
  },
  {
    program: "code-server",
    endings: [".editor.test.ts"],
    ensure: async () => (await import("../e2e/support/code-server.ts")).ensureCodeServer(),
  },
  {
    program: "Prometheus",
    endings: [".prometheus.test.ts"],
    ensure: async () => (await import("../e2e/support/prometheus.ts")).ensurePrometheus(),
  },
];

/** @type {Promise<unknown> | undefined} */
let loadingTypeScript;

/**
 * Runs every suite, or the one that is named, narrowed by vitest's own arguments.
 * @param {string[]} args
 * @returns {Promise<Tally>}
 */
export async function runSuites([name, ...vitestArgs]) {
  const all = findSuites();
  let suites = all.filter((suite) => name === undefined || name === suite || name === basename(suite));
  if (suites.length === 0) {
    const names = all.map((suite) => basename(suite)).join(", ");
    return { passed: 0, failures: [`There is no suite ${JSON.stringify(name)}. Choose from: ${names}.`] };
  }

  /** @type {Tally} */
  const tally = { passed: 0, failures: [] };
  const onCluster = suites.filter((suite) => !suite.startsWith("packages/"));
  const files = suites.flatMap((suite) => findFiles(suite, vitestArgs).map((file) => ({ suite, file })));
  const [installCommand, programs] = await Promise.all([
    onCluster.length > 0 ? commandForMissingBinaries() : undefined,
    Promise.all(
      NEEDS.map(async (need) => {
        const needy = files.filter(({ file }) => need.endings.some((ending) => file.endsWith(ending)));
        const command = needy.length > 0 ? await commandForMissingProgram(need.ensure) : undefined;
        return { ...need, needy, command };
      }),
    ),
  ]);
  if (installCommand) suites = suites.filter((suite) => !onCluster.includes(suite));

  const unmet = (installCommand ? onCluster : []).map(
    (suite) => `${suite}: it needs a control plane. To install one: ${installCommand}`,
  );
  /** @type {Set<string>} */
  const excluded = new Set();
  for (const { program, endings, needy, command } of programs) {
    if (!command) continue;
    for (const ending of endings) excluded.add(`--exclude=**/*${ending}`).add("--passWithNoTests");
    for (const { suite, file } of needy) {
      if (suites.includes(suite)) unmet.push(`${file}: it needs ${program}. To install it: ${command}`);
    }
  }

  if (suites.length > 0) {
    for (const suite of suites) rmSync(join(root, suite, REPORT), { force: true });
    const succeeded = await runInLanes(suites, [...vitestArgs, ...excluded]);
    const reports = suites.flatMap((name) => {
      const path = join(root, name, REPORT);
      if (existsSync(path))
        return [{ name, .../** @type {import("./report.js").Report} */ (readJson(path)) }];
      tally.failures.push(`${name} ended without a report. Look above for the cause.`);
      return [];
    });
    tally.durations = describeDurations(reports);
    for (const { passed, failures } of reports) {
      tally.passed += passed;
      tally.failures.push(...failures);
    }
    // As when a global set-up fails, or no file matches the filter.
    if (!succeeded && tally.failures.length === 0) {
      tally.failures.push("A suite failed outside its tests. Look above for the cause.");
    }
  }

  for (const line of unmet) {
    if (process.env.CI) tally.failures.push(line);
    else console.error(`Skipped ${line}`);
  }
  return tally;
}

/**
 * Prints where the time went, what failed and the last line of a run, and sets the exit code.
 * @param {Tally} tally
 */
export function conclude({ passed, failures, durations }) {
  if (durations) console.log(durations);
  // The suites' own output is interleaved and long, and a CI page may show only its end.
  for (const failure of failures) console.log(`Failed: ${failure}`);
  console.log(`${passed} passed, ${failures.length} failed`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}

/**
 * Tells whether every suite succeeded.
 * @param {string[]} suites
 * @param {string[]} vitestArgs
 */
async function runInLanes(suites, vitestArgs) {
  const lanes = [suites.filter((suite) => suite === LONGEST), suites.filter((suite) => suite !== LONGEST)];
  // A suite with a control plane spends much of its time waiting, but two cores have room for only one beside e2e.
  const concurrency = suites.includes(LONGEST) && availableParallelism() <= 2 ? 1 : 2;
  const reporters = ["default", join(root, "scripts/report.js")];
  const results = await Promise.all(
    lanes
      .filter((lane) => lane.length > 0)
      .map((lane) =>
        turbo([
          ...["run", "test", "--only", "--continue", `--concurrency=${concurrency}`],
          `--log-prefix=${suites.length > 1 ? "task" : "none"}`,
          ...lane.map((suite) => `--filter=./${suite}`),
          "--",
          ...reporters.map((reporter) => `--reporter=${reporter}`),
          ...(suites.length > 1 ? CROWDED : []),
          ...vitestArgs,
        ]),
      ),
  );
  return results.every(Boolean);
}

function findSuites() {
  const { workspaces } = /** @type {{ workspaces: string[] }} */ (readJson(join(root, "package.json")));
  return workspaces
    .flatMap((pattern) => {
      const parent = pattern.replace(/\/\*$/, "");
      return parent === pattern
        ? [pattern]
        : readdirSync(join(root, parent)).map((name) => `${parent}/${name}`);
    })
    .filter((folder) => {
      const path = join(root, folder, "package.json");
      return (
        existsSync(path) && /** @type {{ scripts?: { test?: string } }} */ (readJson(path)).scripts?.test
      );
    });
}

async function commandForMissingBinaries() {
  const { BinariesUnavailableError, ensureBinaries } = await import("trimtab/testing");
  try {
    await ensureBinaries();
    return undefined;
  } catch (error) {
    if (!(error instanceof BinariesUnavailableError)) throw error;
    console.error(error.message);
    return error.installCommand;
  }
}

/**
 * The files of a suite, less those that vitest's filters leave out.
 * @param {string} suite
 * @param {string[]} vitestArgs
 */
function findFiles(suite, vitestArgs) {
  // What follows an option may be its value.
  const firstOption = vitestArgs.findIndex((word) => word.startsWith("-"));
  const filters = firstOption < 0 ? vitestArgs : vitestArgs.slice(0, firstOption);
  return readdirSync(join(root, suite), { recursive: true, encoding: "utf8" })
    .filter((file) => !file.includes("node_modules"))
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
    .map((file) => join(suite, file));
}

/** @param {() => Promise<unknown>} ensure */
async function commandForMissingProgram(ensure) {
  await (loadingTypeScript ??= import("tsx/esm/api").then((tsx) => tsx.register()));
  const { ProgramUnavailableError } = await import("../e2e/support/programs.ts");
  try {
    await ensure();
    return undefined;
  } catch (error) {
    if (!(error instanceof ProgramUnavailableError)) throw error;
    console.error(error.message);
    return error.installCommand;
  }
}

/**
 * @param {string} path
 * @returns {unknown}
 */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
