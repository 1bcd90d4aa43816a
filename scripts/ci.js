// The linter, the type checker and the suites of `npm test`. A check that fails counts as one failure.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { conclude, runSuites } from "./suites.js";
import { root, setUp } from "./workspace.js";

if (setUp()) {
  const failedChecks = (await Promise.all(["lint", "typecheck"].map(check))).flat();
  const { passed, failed } = await runSuites([]);
  for (const script of failedChecks) console.error(`Failed: npm run ${script}`);
  conclude({ passed, failed: failed + failedChecks.length });
} else {
  conclude({ passed: 0, failed: 1 });
}

/**
 * Gives the script's name if it fails.
 * @param {string} script
 */
async function check(script) {
  const npm = spawn("npm", ["run", script], { cwd: root, stdio: "inherit" });
  await once(npm, "close");
  return npm.exitCode === 0 ? [] : [script];
}
