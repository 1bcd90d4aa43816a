import { parseArgs } from "node:util";
import { type Break, BREAKS } from "./bundle.ts";
import { soak, type SoakResult } from "./soak.ts";

const USAGE = `Usage: npm run soak -- [--seeds 1-20] [--objects 1000] [--seconds 20] [--break NAME]… [--verbose]

  --seconds  how long faults go on. From 180, memory and handles are judged too.
  --break    plants a fault in the runtime, which the checker must find: ${Object.keys(BREAKS).join(", ")}

It exits with 1 if a seed fails.`;
const MOST_SHOWN = 3;

const { seeds, verbose, ...options } = readCommandLine();
let failed = 0;
for (const seed of seeds) {
  const started = Date.now();
  const elapsed = () => `${Math.round((Date.now() - started) / 1000)} s`;
  const log = verbose ? (line: string) => console.error(`  ${elapsed()}: ${line}`) : undefined;
  const result = await soak({ ...options, seed, log });
  if (result.violations.length > 0) failed++;
  console.log(
    `Seed ${seed} ${result.violations.length > 0 ? "FAILED" : "passed"} in ${elapsed()}: ${describe(result)}`,
  );
}
console.log(`${seeds.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;

function describe({ faults, changes, runs, handovers, usage, violations, folder }: SoakResult): string {
  const lines = [`${faults} faults, ${changes} changes, ${runs} runs, ${handovers} handovers`];
  if (usage) {
    const heap = usage.heap.map((bytes) => (bytes / 1e6).toFixed(1)).join(" → ");
    lines.push(`from the middle third to the last: heap ${heap} MB, handles ${usage.handles.join(" → ")}`);
  }
  for (const rule of new Set(violations.map((violation) => violation.rule))) {
    const own = violations.filter((violation) => violation.rule === rule);
    lines.push(
      `${rule}: broken ${own.length} times`,
      ...own.slice(0, MOST_SHOWN).map(({ detail }) => `  ${detail}`),
    );
  }
  return [...lines, ...(violations.length > 0 ? [`The journals and logs are in ${folder}`] : [])].join(
    "\n  ",
  );
}

function readCommandLine() {
  try {
    const { values } = parseArgs({
      options: {
        seeds: { type: "string", default: "1" },
        objects: { type: "string", default: "1000" },
        seconds: { type: "string", default: "20" },
        break: { type: "string", multiple: true, default: [] },
        verbose: { type: "boolean" },
        help: { type: "boolean" },
      },
    });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const unknown = values.break.find((name) => !Object.hasOwn(BREAKS, name));
    if (unknown !== undefined) throw new Error(`There is no break ${JSON.stringify(unknown)}.`);
    const [first = 1, last = first] = values.seeds.split("-").map((seed) => wholeNumber(seed, "--seeds", 1));
    if (last < first) throw new Error("--seeds takes one number, or a rising range such as 1-20.");
    return {
      seeds: Array.from({ length: last - first + 1 }, (_, index) => first + index),
      objects: wholeNumber(values.objects, "--objects", 9),
      seconds: wholeNumber(values.seconds, "--seconds", 1),
      breaks: values.break as Break[],
      verbose: values.verbose,
    };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

function wholeNumber(text: string, option: string, least: number): number {
  if (/^\d{1,7}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${option} takes whole numbers from ${least}, not ${JSON.stringify(text)}.`);
}
