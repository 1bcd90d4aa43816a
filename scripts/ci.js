// The linter, the type checker and the suites of `npm test`. A check that fails counts as one failure.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Report } from "./report.js";
import { runSuites } from "./suites.js";
import { root, setUp } from "./workspace.js";

const report = new Report();
if (setUp()) await Promise.all([check("lint"), check("typecheck"), runSuites([], report)]);
else report.failures.push("The set-up. Its output is above.");
report.conclude();

/** @param {string} script */
async function check(script) {
  // The checks have no timeouts, so they take only what the installs and the tests leave of the cores.
  const npm = spawn("nice", ["-n", "15", "npm", "run", script], { cwd: root, stdio: "inherit" });
  await once(npm, "close");
  if (npm.exitCode !== 0) report.failures.push(`npm run ${script}`);
}
