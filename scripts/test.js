// `npm test` runs every suite. `npm test -- core` runs one, and `npm test -- e2e kit` some of its files.
import { conclude, runSuites } from "./suites.js";
import { setUp } from "./workspace.js";

conclude(
  setUp()
    ? await runSuites(process.argv.slice(2))
    : { passed: 0, failures: ["The set-up. Its output is above."] },
);
