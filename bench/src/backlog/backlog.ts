import type { Benchmark } from "../benchmark.ts";
import { runRounds } from "../comparison/rounds.ts";
import { judgeBacklog, type Sized } from "./judge.ts";
import { measureBacklog } from "./measure.ts";

const FEWEST_OBJECTS = 10;
const LONG_FROM = 5000;

/** How each contender copes with many objects that are all new when it starts. */
export const backlog: Benchmark = {
  name: "backlog",
  description:
    "Each contender starts on a backlog, serves edits and restarts. Each object gets a ConfigMap of 500 bytes, and then its status.",
  async run(settings) {
    const { sizes = [1000, 10_000] } = settings;
    if (Math.min(...sizes) < FEWEST_OBJECTS)
      throw new Error(`A backlog has ${FEWEST_OBJECTS} objects or more.`);
    const all: Sized[] = [];
    for (const size of sizes.toSorted((a, b) => a - b)) {
      const trial = { name: `backlog-${size}`, long: size >= LONG_FROM };
      all.push({
        size,
        results: await runRounds(trial, settings, (command) => measureBacklog(command, size)),
      });
    }
    return judgeBacklog(all);
  },
};
