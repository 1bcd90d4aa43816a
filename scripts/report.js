// What a suite's run leaves for the summary. vitest's JSON report leaves out the diffs of failures, unhandled errors,
// and the time of imports, hooks and the global set-up.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";

/** @typedef {{ name?: string, message: string, stack?: string, diff?: string }} TestError */
/** @typedef {import("./durations.js").SuiteDurations & { passed: number, failures: string[] }} Report */

/** The file that the reporter writes, in the suite's folder. */
export const REPORT = ".reports/tests.json";

const MOST_LINES = 12;
const MOST_DIFFERENCES = 20;
const LONGEST_LINE = 300;

/** A vitest reporter. It names files from the repository's root. */
export default class Reporter {
  /**
   * @param {readonly import("vitest/node").TestModule[]} modules
   * @param {readonly TestError[]} unhandled
   */
  onTestRunEnd(modules, unhandled) {
    /** @type {Report} */
    const report = { milliseconds: performance.now(), files: [], passed: 0, failures: [] };
    /** @type {(place: string, errors: readonly TestError[]) => void} */
    const fail = (place, errors) => void report.failures.push([place, ...errors.flatMap(excerpt)].join("\n"));

    for (const module of modules) {
      const file = fromRoot(module.moduleId);
      const { collectDuration, duration } = module.diagnostic();
      report.files.push({ name: file, milliseconds: collectDuration + duration });
      // A file that cannot be loaded, or whose hook throws, has no failed test.
      if (module.errors().length > 0) fail(file, module.errors());
      for (const suite of module.children.allSuites()) {
        if (suite.errors().length > 0) fail(`${file} > ${suite.fullName}`, suite.errors());
      }
      for (const test of module.children.allTests()) {
        const { state, errors = [] } = test.result();
        if (state === "passed") report.passed++;
        if (state === "failed") fail(`${file} > ${test.fullName}`, errors);
      }
    }
    for (const error of unhandled) fail(`${fromRoot(".")}, outside its tests`, [error]);
    mkdirSync(dirname(REPORT), { recursive: true });
    writeFileSync(REPORT, JSON.stringify(report));
  }
}

/** @param {string} path */
function fromRoot(path) {
  return relative(dirname(import.meta.dirname), path);
}

/** @param {TestError} error */
function excerpt({ name = "Error", message, stack = "", diff = "" }) {
  const frames = stack
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !/node_modules|\(node:/.test(line));
  // A message abridges the values that were compared.
  const differences = linesOf(diff).filter((line) => /^[-+] /.test(line));
  return [
    ...linesOf(`${name}: ${message}`).slice(0, MOST_LINES),
    ...differences.slice(0, MOST_DIFFERENCES),
    ...frames.slice(0, 3),
  ].map((line) => `    ${line.slice(0, LONGEST_LINE)}`);
}

/** @param {string} text */
function linesOf(text) {
  return stripVTControlCharacters(text).split("\n");
}
