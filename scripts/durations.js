// Where the time of a test run goes.

/** @typedef {{ name: string, milliseconds: number }} Duration */
/** @typedef {{ milliseconds: number, files: Duration[] }} SuiteDurations */

/**
 * Lists the suites and the ten slowest files, slowest first.
 * @param {(Duration & SuiteDurations)[]} suites
 */
export function describeDurations(suites) {
  if (suites.length === 0) return undefined;
  const files = suites.flatMap((suite) => suite.files);
  return ["Suites:", ...lines(suites), "Slowest files:", ...lines(files).slice(0, 10), ""].join("\n");
}

/** @param {Duration[]} durations */
function lines(durations) {
  return durations
    .toSorted((first, second) => second.milliseconds - first.milliseconds)
    .map(({ name, milliseconds }) => `${(milliseconds / 1000).toFixed(1).padStart(8)} s  ${name}`);
}
