import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Benchmark } from "../benchmark.ts";
import { Arena } from "../comparison/arena.ts";
import { rowsOf, runRounds } from "../comparison/rounds.ts";
import type { Command } from "../contenders/contenders.ts";
import { openLink } from "./link.ts";

const ROUND_TRIP = 20;

/** The backlog, when the API server is not next door. */
export const delay: Benchmark = {
  name: "delay",
  description: `Each contender works off the backlog with ${ROUND_TRIP} ms added to each round trip.`,
  async run(settings) {
    const rows = [];
    for (const size of settings.sizes ?? [1000]) {
      const trial = { name: `delay-${size}`, long: true };
      const results = await runRounds(trial, settings, (command) => measureDelay(command, size, ROUND_TRIP));
      rows.push(...rowsOf(results, { Objects: `${size}` }, { Converge: ["convergeSeconds", "s", 1] }));
    }
    return { rows, targets: [] };
  },
};

/** Has a contender work off `size` new objects over a link with this round trip, in milliseconds. */
export async function measureDelay(
  command: Command,
  size: number,
  roundTrip: number,
): Promise<{ convergeSeconds: number }> {
  await using arena = await Arena.open();
  const { plane } = arena;
  await arena.fill(size);
  using link = await openLink(Number(new URL(plane.url).port), roundTrip);
  const kubeconfig = join(plane.folder, "delayed.yaml");
  const direct = readFileSync(plane.kubeconfig, "utf8");
  writeFileSync(kubeconfig, direct.replace(plane.url, `https://127.0.0.1:${link.port}`), { mode: 0o600 });
  const converge = async ({ started }: { started: number }): Promise<number> => {
    await arena.reach(size);
    return (performance.now() - started) / 1000;
  };
  const convergeSeconds = await arena.with(command, converge, kubeconfig);
  await arena.verify();
  return { convergeSeconds };
}
