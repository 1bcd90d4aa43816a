// `npm test` runs every suite. `npm test -- core` runs one, and `npm test -- e2e kit` some of its files.
import { Report } from "./report.js";
import { runSuites } from "./suites.js";
import { setUp } from "./workspace.js";

const report = new Report();
if (setUp()) await runSuites(process.argv.slice(2), report);
else report.failures.push("The set-up. Its output is above.");
report.conclude();
