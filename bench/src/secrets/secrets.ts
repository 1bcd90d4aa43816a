import { randomBytes } from "node:crypto";
import { createAll } from "../api-server.ts";
import { type Benchmark, type Findings, mergeFindings } from "../benchmark.ts";
import { Arena } from "../comparison/arena.ts";
import { atMost, type Results, rowsOf, runRounds } from "../comparison/rounds.ts";
import { type Command, TITLES } from "../contenders/contenders.ts";

const SECRET_BYTES = 20_000;

/** One run. */
export interface Measurement {
  readonly peakMegabytes: number;
}

/** What it costs to read one Secret of many. */
export const secrets: Benchmark = {
  name: "secrets",
  description:
    "The cluster has 5,000 Secrets of 20 KB, and each contender reads one of them for its one object.",
  async run(settings) {
    const findings: Findings[] = [];
    for (const size of settings.sizes ?? [5000]) {
      const trial = { name: `secrets-${size}`, long: true };
      findings.push(
        judgeSecrets(size, await runRounds(trial, settings, (command) => measureSecrets(command, size))),
      );
    }
    return mergeFindings(findings);
  },
};

/** Has a contender serve one Widget that names one of `count` Secrets. */
export async function measureSecrets(command: Command, count: number): Promise<Measurement> {
  await using arena = await Arena.open();
  const { plane, signal } = arena.stage;
  await createAll(plane, "/api/v1/namespaces/default/secrets", { count, signal }, (index) => ({
    metadata: { name: `secret-${index}` },
    data: { value: randomBytes(SECRET_BYTES).toString("base64") },
  }));
  await arena.fill(1, { secret: "secret-0" });
  const peakBytes = await arena.stage.with(command, async (operator) => {
    await arena.reach(1);
    await operator.idle(signal);
    return operator.peakBytes;
  });
  await arena.verify({ secretBytes: `${SECRET_BYTES}` });
  return { peakMegabytes: peakBytes / 1e6 };
}

/** Compares the medians of peak memory. */
export function judgeSecrets(size: number, results: Results<Measurement>): Findings {
  return {
    rows: rowsOf(results, { Secrets: `${size}` }, { "Peak memory": ["peakMegabytes", "MB", 0] }),
    targets: (["go-16", "go"] as const).flatMap((rival) =>
      atMost(results, {
        field: "peakMegabytes",
        limit: 0.5,
        rival,
        goal: `at most half the memory of ${TITLES[rival]}`,
      }),
    ),
  };
}
