import { type Benchmark, type Findings, mergeFindings, type Settings } from "../benchmark.ts";
import { runRounds } from "../comparison/rounds.ts";
import { CONTENDERS } from "../contenders/contenders.ts";
import { type Case, LIST_ALL, LIST_MEMBERS, LIST_OWN, READ_ONE } from "./cases.ts";
import { judgeFanOut, type Series } from "./judge.ts";
import { measureFanOut, openStage } from "./measure.ts";

/** What it costs when objects read other objects, and how that grows. */
export const fanOut: Benchmark = {
  name: "fan-out",
  description:
    "Objects read one ConfigMap (read-one), or list the ten that refer to them (list-members), and then one of those is edited. Trimtab also runs on a tenth as many, and with N objects that list N ConfigMaps (list-all) or each other (list-own).",
  async run(settings) {
    const { sizes = [2000], contenders = CONTENDERS, delays } = settings;
    const alone = {
      ...settings,
      contenders: contenders.filter((name) => name === "trimtab"),
      delays: delays.slice(0, 1),
    };
    const findings: Findings[] = [];
    for (const size of sizes) {
      for (const subject of [READ_ONE, LIST_MEMBERS, LIST_ALL, LIST_OWN]) {
        const tenthSize = Math.ceil((size * subject.share) / 10);
        const [tenth] = await runCase(subject, tenthSize, alone);
        const full = await runCase(subject, tenthSize * 10, subject.edit ? settings : alone);
        if (tenth) findings.push(judgeFanOut(subject.workload, tenth, full));
      }
    }
    return mergeFindings(findings);
  },
};

async function runCase(subject: Case, size: number, settings: Settings): Promise<Series[]> {
  const { workload } = subject;
  await using stage = await openStage();
  await subject.fill(stage, size);
  const all: Series[] = [];
  for (const roundTrip of settings.delays) {
    const trial = { name: `${workload}-${size}-${roundTrip}ms`, workload };
    const results = await runRounds(trial, settings, (command) =>
      measureFanOut(stage, subject, command, { size, roundTrip }),
    );
    all.push({ size, roundTrip, results });
  }
  return all;
}
