// The end of a test run: where the time went, what was skipped, what failed, and the count.
import { relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { root } from "./workspace.js";

/** @import { TestCase, TestModule, TestRunResult, TestSuite } from "vitest/node" */
/** @typedef {{ name?: string, message: string, stack?: string, diff?: string, VITEST_TEST_PATH?: string }} TestError */
/** @typedef {{ name: string, milliseconds: number }} Duration */

const MOST_LINES = 12;
const MOST_DIFFERENCES = 20;
const LONGEST_LINE = 300;

/** The results of one run of `npm test` or `.ci/run`. */
export class Report {
  /** @type {string[]} */
  failures = [];
  /** @type {string[]} */
  skips = [];
  #passed = 0;
  /** @type {(Duration & { suite: string })[]} */
  #files = [];

  /** @param {TestRunResult} result */
  add({ testModules, unhandledErrors }) {
    for (const module of testModules) {
      const { collectDuration, duration } = module.diagnostic();
      const [name, suite] = [nameOf(module), relative(root, module.project.config.root)];
      this.#files.push({ name, suite, milliseconds: collectDuration + duration });
      this.#count(module);
    }
    for (const error of /** @type {TestError[]} */ (unhandledErrors)) {
      const file = this.#files.find(({ name }) => error.VITEST_TEST_PATH?.endsWith(name));
      this.#fail(`${file?.suite ?? "A suite"}, outside its tests`, [error]);
    }
  }

  /** Prints the report and ends the process. Under CI, each skip is a failure. */
  conclude() {
    const [skips, failures] = process.env.CI
      ? [[], [...this.skips.map((skip) => `Skipped ${skip}`), ...this.failures]]
      : [this.skips, this.failures];
    if (this.#files.length > 0) console.log(this.#durations());
    for (const skip of skips) console.error(`Skipped ${skip}`);
    if (skips.length > 0) console.error(`${skips.length} skipped. Under CI, a skip is a failure.`);
    // The tests' own output is long, and a CI page may show only its end.
    for (const failure of failures) console.log(`Failed: ${failure}`);
    // A test's global set-up may have left something open. The callback lets a pipe take all that was printed.
    process.stdout.write(`${this.#passed} passed, ${failures.length} failed\n`, () =>
      process.exit(failures.length > 0 ? 1 : 0),
    );
  }

  /**
   * @param {TestModule | TestSuite | TestCase} task
   * @param {boolean} isBroken Whether something above it has failed, and so accounts for a skip.
   */
  #count(task, isBroken = false) {
    if (task.type === "test") {
      const { state, errors = [] } = task.result();
      if (state === "passed") this.#passed++;
      else if (state === "failed") this.#fail(nameOf(task), errors);
      else if (!isBroken) this.#skip(task);
      return;
    }
    // A file that cannot be loaded, or whose hook throws, has no failed test.
    const errors = task.errors();
    if (errors.length > 0) this.#fail(nameOf(task), errors);
    else if (task.children.size === 0) this.#skip(task);
    for (const child of task.children) this.#count(child, isBroken || errors.length > 0);
  }

  /** @param {TestModule | TestSuite | TestCase} task */
  #skip(task) {
    // vitest marks what `-t` leaves out as skipped, but nobody asked for that to run.
    const isWanted = task.project.config.testNamePattern?.test(titlesOf(task).join(" ")) ?? true;
    if (isWanted) this.skips.push(nameOf(task));
  }

  /**
   * @param {string} place
   * @param {readonly TestError[]} errors
   */
  #fail(place, errors) {
    this.failures.push([place, ...errors.flatMap(excerpt)].join("\n"));
  }

  #durations() {
    const suites = [...new Set(this.#files.map(({ suite }) => suite))].map((name) => ({
      name,
      milliseconds: this.#files.reduce((sum, file) => sum + (file.suite === name ? file.milliseconds : 0), 0),
    }));
    const slowest = slowestFirst(this.#files).slice(0, 10);
    return [
      "Suites, as the sum of their files:",
      ...slowestFirst(suites),
      "Slowest files:",
      ...slowest,
      "",
    ].join("\n");
  }
}

/** @param {Duration[]} durations */
function slowestFirst(durations) {
  return durations
    .toSorted((first, second) => second.milliseconds - first.milliseconds)
    .map(({ name, milliseconds }) => `${(milliseconds / 1000).toFixed(1).padStart(8)} s  ${name}`);
}

/** @param {TestModule | TestSuite | TestCase} task */
function nameOf(task) {
  const { moduleId } = task.type === "module" ? task : task.module;
  return [relative(root, moduleId), ...titlesOf(task)].join(" > ");
}

/**
 * @param {TestModule | TestSuite | TestCase} task
 * @returns {string[]}
 */
function titlesOf(task) {
  return task.type === "module" ? [] : [...titlesOf(task.parent), task.name];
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
