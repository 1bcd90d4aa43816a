import { execFileSync } from "node:child_process";
import { type Benchmark, type Findings, median } from "../benchmark.ts";
import { spread } from "../comparison/rounds.ts";
import { measuredNode } from "../node.ts";

const MOST_MILLISECONDS = 150;

/** What the package adds to the start of a program that is not bundled. */
export const importing: Benchmark = {
  name: "import",
  description: 'Node starts on a module that is empty, and on one that says `import "trimtab"`, by turns.',
  run({ runs = 21 }) {
    const pairs = Array.from({ length: runs }, () => [timeStart(""), timeStart('import "trimtab"')] as const);
    return judgeImport(
      pairs.map(([empty]) => empty),
      pairs.map(([, loaded]) => loaded),
    );
  },
};

/** Compares the medians, which are in milliseconds. */
export function judgeImport(empty: readonly number[], loaded: readonly number[]): Findings {
  const added = median(loaded) - median(empty);
  const measured = `${Math.round(added)} ms`;
  return {
    rows: [{ Empty: spread(empty, "ms", 0), "With the import": spread(loaded, "ms", 0), Added: measured }],
    targets: [
      { goal: `the import adds under ${MOST_MILLISECONDS} ms`, measured, met: added < MOST_MILLISECONDS },
    ],
  };
}

function timeStart(source: string): number {
  const start = performance.now();
  // With no environment, no compile cache helps.
  execFileSync(measuredNode(), ["--input-type=module", "--eval", source], {
    cwd: import.meta.dirname,
    env: {},
  });
  return performance.now() - start;
}
