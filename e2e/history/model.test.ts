// Random histories on the real API server. `TRIMTAB_SEED=100 TRIMTAB_HISTORIES=50` plays the seeds 100 to 149.
import { expect, test } from "vitest";
import { CHILDREN } from "./children.ts";
import { historyOf } from "./generate.ts";
import { after, type Model, START } from "./model.ts";
import { Player } from "./player.ts";

const USUAL_COUNT = 10;
const seedsFrom = (first: number, length: number) => Array.from({ length }, (_, index) => first + index);
const seeds = seedsFrom(
  Number(process.env.TRIMTAB_SEED ?? 1),
  Number(process.env.TRIMTAB_HISTORIES ?? USUAL_COUNT),
);

test.for(seeds)(
  "every invariant holds throughout the history of seed %i",
  { timeout: 180_000 },
  async (seed) => {
    const player = await Player.open();
    await player.play(`TRIMTAB_SEED=${seed} TRIMTAB_HISTORIES=1 fails`, historyOf(seed));
  },
);

test("the model allows every step of a history", () => {
  for (const seed of seedsFrom(1, 30)) {
    const end = historyOf(seed).reduce<Model | undefined>(
      (model, step) => model && after(model, step),
      START,
    );
    expect(end?.isRunning, `seed ${seed}`).toBe(true);
  }
});

test("the usual histories have every kind of step, and every child", () => {
  const steps = seedsFrom(1, USUAL_COUNT).flatMap((seed) => historyOf(seed));
  expect(new Set(steps.map(({ type }) => type))).toEqual(
    new Set([
      ...["add", "adopt", "remove", "strip", "declare", "claim", "drop", "empty", "edit", "foreign"],
      ...["say", "fail", "remark", "orphan", "restore", "add-tenant", "remove-tenant", "404"],
      ...["stop", "start", "restart"],
    ]),
  );
  const named = steps.flatMap((step) => ("child" in step ? step.child : "tenant" in step ? step.tenant : []));
  expect(new Set(named)).toEqual(new Set(Object.keys(CHILDREN)));
});
