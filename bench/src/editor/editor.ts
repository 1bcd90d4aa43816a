import { type Benchmark, type Findings, median } from "../benchmark.ts";
import { largeSubject } from "../crd/subjects.ts";
import { measureEditor, type Times } from "./measure.ts";

const PARTS: readonly { part: keyof Times; name: string; most?: number }[] = [
  { part: "activation", name: "activation", most: 300 },
  { part: "diagnostics", name: "a manifest's diagnostics, with 20 ms of debounce", most: 100 },
  { part: "completion", name: "completion", most: 100 },
  { part: "crdDiagnostics", name: "the CRD's own diagnostics, with 300 ms of debounce" },
];

/** How fast the VS Code extension is. */
export const editor: Benchmark = {
  name: "editor",
  description:
    "Edits a manifest, and then its CRD of 833 KB, in a real VS Code with the extension installed.",
  async run({ runs = 1, log }) {
    const subject = largeSubject();
    const rounds: Times[] = [];
    for (let run = 1; run <= runs; run++) {
      log(`Run ${run} of ${runs}, with the ${subject.name} CRD`);
      rounds.push(await measureEditor(subject));
    }
    return judgeEditor(rounds);
  },
};

/** Holds the medians to the targets. */
export function judgeEditor(rounds: readonly Times[]): Findings {
  const ms = (time: number) => `${time.toFixed(0)} ms`;
  const parts = PARTS.map((it) => ({ ...it, times: rounds.flatMap((round) => round[it.part]) }));
  return {
    rows: parts.map(({ name, times }) => ({
      What: name,
      Samples: String(times.length),
      Median: ms(median(times)),
      Slowest: ms(Math.max(...times)),
    })),
    targets: parts.flatMap(({ name, times, most }) =>
      most === undefined
        ? []
        : { goal: `under ${most} ms for ${name}`, measured: ms(median(times)), met: median(times) < most },
    ),
  };
}
