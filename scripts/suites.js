// Runs the workspaces' test suites, and counts the results from vitest's own reports.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { root, turbo } from "./workspace.js";

/** @typedef {{ passed: number, failed: number }} Tally */
/** @typedef {{ testResults: { status: string, assertionResults: { status: string }[] }[] }} Report */

const REPORT = ".reports/tests.json";
// How the name of a test file ends if it needs chromium.
const IN_BROWSER = ".browser.test.ts";

/**
 * Runs every suite, or the one that is named, narrowed by vitest's own arguments.
 * @param {string[]} args
 * @returns {Promise<Tally>}
 */
export async function runSuites([name, ...vitestArgs]) {
  const all = findSuites();
  let suites = all.filter((suite) => name === undefined || name === suite || name === basename(suite));
  if (suites.length === 0) {
    console.error(
      `There is no suite ${JSON.stringify(name)}. Choose from: ${all.map((suite) => basename(suite)).join(", ")}.`,
    );
    return { passed: 0, failed: 1 };
  }

  const tally = { passed: 0, failed: 0 };
  const onCluster = suites.filter((suite) => !suite.startsWith("packages/"));
  const installCommand = onCluster.length > 0 ? await commandForMissingBinaries() : undefined;
  if (installCommand) suites = suites.filter((suite) => !onCluster.includes(suite));

  const inBrowser = suites.flatMap((suite) => findBrowserTests(suite, vitestArgs));
  const chromiumCommand = inBrowser.length > 0 ? await commandForMissingChromium() : undefined;
  if (chromiumCommand) vitestArgs.push(`--exclude=**/*${IN_BROWSER}`, "--passWithNoTests");

  if (suites.length > 0) {
    for (const suite of suites) rmSync(join(root, suite, REPORT), { force: true });
    const succeeded = turbo([
      // Two at a time, since a suite with a control plane spends much of its time waiting.
      ...["run", "test", "--only", "--continue", "--concurrency=2"],
      `--log-prefix=${suites.length > 1 ? "task" : "none"}`,
      ...suites.map((suite) => `--filter=./${suite}`),
      ...["--", "--reporter=default", "--reporter=json", `--outputFile.json=${REPORT}`, ...vitestArgs],
    ]);
    for (const suite of suites) count(join(root, suite, REPORT), tally);
    // An unhandled rejection or a failed global set-up fails the run, and no test.
    if (!succeeded && tally.failed === 0) tally.failed = 1;
  }

  const unmet = [
    ...(installCommand ? onCluster : []).map(
      (suite) => `${suite}: it needs a control plane. To install one: ${installCommand}`,
    ),
    ...(chromiumCommand ? inBrowser : []).map(
      (file) => `${file}: it needs chromium. To install it: ${chromiumCommand}`,
    ),
  ];
  for (const line of unmet) {
    console.error(`${process.env.CI ? "Failed" : "Skipped"} ${line}`);
    if (process.env.CI) tally.failed++;
  }
  return tally;
}

/**
 * Prints the last line of a run, and sets the exit code.
 * @param {Tally} tally
 */
export function conclude({ passed, failed }) {
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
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
 * The files of a suite that need chromium, less those that vitest's filters leave out.
 * @param {string} suite
 * @param {string[]} vitestArgs
 */
function findBrowserTests(suite, vitestArgs) {
  // What follows an option may be its value.
  const firstOption = vitestArgs.findIndex((word) => word.startsWith("-"));
  const filters = firstOption < 0 ? vitestArgs : vitestArgs.slice(0, firstOption);
  return readdirSync(join(root, suite), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(IN_BROWSER) && !file.includes("node_modules"))
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
    .map((file) => join(suite, file));
}

async function commandForMissingChromium() {
  (await import("tsx/esm/api")).register();
  const { ChromiumUnavailableError, ensureChromium } = await import("../e2e/support/chromium.ts");
  try {
    await ensureChromium();
    return undefined;
  } catch (error) {
    if (!(error instanceof ChromiumUnavailableError)) throw error;
    console.error(error.message);
    return error.installCommand;
  }
}

/**
 * @param {string} path
 * @param {Tally} tally
 */
function count(path, tally) {
  if (!existsSync(path)) {
    tally.failed++;
    return;
  }
  for (const file of /** @type {Report} */ (readJson(path)).testResults) {
    const failed = file.assertionResults.filter(({ status }) => status === "failed").length;
    tally.passed += file.assertionResults.filter(({ status }) => status === "passed").length;
    // A file that cannot be loaded has no failed test, and still is a failure.
    tally.failed += failed || Number(file.status === "failed");
  }
}

/**
 * @param {string} path
 * @returns {unknown}
 */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
