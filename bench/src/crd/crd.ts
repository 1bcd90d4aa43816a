import { type Benchmark, type Findings, median } from "../benchmark.ts";
import { measureCrd, type Times } from "./measure.ts";
import { generatedSubject, largeSubject, SECTIONS } from "./subjects.ts";

const MOST_LINT_MS = 1500;
const MOST_VALIDATE_MS = 50;
const MOST_GROWTH = 12;
// The times are short, and the first in a process is mostly the compiler's.
const LEAST_RUNS = 5;

/** The median times on one CRD. */
export interface Result extends Times {
  readonly name: string;
  readonly bytes: number;
}

/** How fast the CRD tools are, and how they scale. */
export const crd: Benchmark = {
  name: "crd",
  description:
    "Lints a CRD of 833 KB and checks a manifest against it. Then generated ones, of 940 KB and ten times that.",
  run({ runs = 1, log }) {
    const subjects = [largeSubject(), generatedSubject(SECTIONS), generatedSubject(10 * SECTIONS)] as const;
    const rounds = Array.from({ length: Math.max(runs, LEAST_RUNS) }, (_, run) => {
      log(`Run ${run + 1} of ${Math.max(runs, LEAST_RUNS)}`);
      return subjects.map(measureCrd);
    });
    const resultOf = (index: 0 | 1 | 2): Result => {
      const of = (part: keyof Times) => median(rounds.map((round) => round[index]?.[part] ?? NaN));
      const { name, crd } = subjects[index];
      return {
        name,
        bytes: Buffer.byteLength(crd),
        command: of("command"),
        lint: of("lint"),
        validate: of("validate"),
      };
    };
    return judgeCrd(resultOf(0), resultOf(1), resultOf(2));
  },
};

/** Holds the large CRD to the times, and the tenfold one to the cost of the single one. */
export function judgeCrd(large: Result, single: Result, tenfold: Result): Findings {
  const ms = (time: number) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
  const under = (what: string, time: number, most: number) => ({
    goal: `${what} in under ${most} ms`,
    measured: ms(time),
    met: time < most,
  });
  return {
    rows: [large, single, tenfold].map(({ name, bytes, command, lint, validate }) => ({
      CRD: name,
      Size: `${Math.round(bytes / 1000)} KB`,
      "Lint, whole command": ms(command),
      "Read and lint": ms(lint),
      "Check a manifest": ms(validate),
    })),
    targets: [
      under("linted", large.command, MOST_LINT_MS),
      under("a manifest checked", large.validate, MOST_VALIDATE_MS),
      ...(["lint", "validate"] as const).map((part) => ({
        goal: `ten times the input costs ${part} at most ${MOST_GROWTH} times as much`,
        measured: `${(tenfold[part] / single[part]).toFixed(1)} times`,
        met: tenfold[part] <= MOST_GROWTH * single[part],
      })),
    ],
  };
}
