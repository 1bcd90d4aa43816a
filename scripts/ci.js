// The linter, the type checker and the suites of `npm test`. A check that fails counts as one failure.
import { conclude, runSuites } from "./suites.js";
import { run, setUp } from "./workspace.js";

if (setUp()) {
  const failedChecks = ["lint", "typecheck"].filter((script) => !run("npm", ["run", script]));
  const { passed, failed } = await runSuites([]);
  for (const script of failedChecks) console.error(`Failed: npm run ${script}`);
  conclude({ passed, failed: failed + failedChecks.length });
} else {
  conclude({ passed: 0, failed: 1 });
}
