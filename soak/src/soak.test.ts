import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BREAKS } from "./bundle.ts";
import { POLLER } from "./item.ts";
import { checkRest } from "./rest.ts";
import { soak } from "./soak.ts";
import { checkUsage, usageOf } from "./usage.ts";

const timeout = 600_000;
// Other suites share the cores, and nobody can lead on a Lease that is short beside the API server's answers.
const leaseSeconds = 9;

// The two runs go one after the other: their proxies are in this process, where the broken one's writes would hold up the other's Lease.
test("three replicas keep every promise through each kind of fault", { timeout }, async () => {
  const { violations, faults, runs } = await soak({ seed: 1, objects: 48, seconds: 1, leaseSeconds });
  expect(violations).toEqual([]);
  expect(faults).toBe(10);
  expect(runs).toBeGreaterThan(48);
});

test("a runtime that is broken on purpose breaks each rule", { timeout }, async () => {
  const breaks = Object.keys(BREAKS);
  const { violations, folder } = await soak({
    seed: 2,
    objects: 96,
    seconds: 1,
    leaseSeconds,
    faults: [],
    breaks,
    patience: 2,
  });
  rmSync(folder, { recursive: true, force: true });
  expect(new Set(violations.map(({ rule }) => rule))).toEqual(
    new Set(["converged", "no orphan", "cleaned up", "foreign fields", "one at a time", "quiet"]),
  );
  // These two owe nothing to the seed, or to how the changes interleave.
  expect(violations).toContainEqual({ rule: "quiet", detail: expect.stringContaining(`${POLLER}-0`) });
  expect(violations).toContainEqual({ rule: "foreign fields", detail: expect.stringContaining(POLLER) });
});

test("silence is no pass while the poller does not run", { timeout }, async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-soak-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const violations = await checkRest({ replicas: [], folder, poller: "uid", patience: 1 });
  expect(violations).toMatchObject([{ rule: "on time" }]);
});

test("a leak is told from a leader's larger heap", () => {
  const verdict = (sample) =>
    checkUsage(
      usageOf(
        Array.from({ length: 30 }, (_, at) => ({ what: "usage", process: "a", at, ...sample(at) })),
        "a",
      ),
    );
  expect(verdict((at) => ({ heap: at % 7 < 3 ? 30e6 : 20e6, handles: 9 }))).toEqual([]);
  expect(verdict((at) => ({ heap: 20e6 + at * 1e6, handles: 9 + at }))).toHaveLength(2);
});
