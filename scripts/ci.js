// The linter, the type checker and the suites of `npm test`. A check that fails counts as one failure.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { conclude, runSuites } from "./suites.js";
import { root, setUp } from "./workspace.js";

if (setUp()) {
  const checking = Promise.all(["lint", "typecheck"].map(check));
  const tally = await runSuites([]);
  const failedChecks = (await checking).flat();
  conclude({ ...tally, failures: [...tally.failures, ...failedChecks.map((name) => `npm run ${name}`)] });
} else {
  conclude({ passed: 0, failures: ["The set-up. Its output is above."] });
}

/**
 * Gives the script's name if it fails.
 * @param {string} script
 */
async function check(script) {
  // The checks have no timeouts, so they take only what the installs and the tests leave of the cores.
  const npm = spawn("nice", ["-n", "15", "npm", "run", script], { cwd: root, stdio: "inherit" });
  await once(npm, "close");
  return npm.exitCode === 0 ? [] : [script];
}
