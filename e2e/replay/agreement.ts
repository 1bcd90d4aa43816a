import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { saveRecord, testSourceFor } from "@trimtab/protocol";
import { expect, onTestFinished } from "vitest";

const AsyncFunction = (async () => undefined).constructor;

/** A folder that goes with the test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-replay-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Saves a record, and shows that its replay ends the same way and that its generated test passes, or fails, as
 * it should. The test runs in this process, since a Vitest for each record would take too long.
 */
export async function expectAgreement(replay, operator, record) {
  const recordPath = join(scratchFolder(), "record.json");
  writeFileSync(recordPath, saveRecord(record));
  const run = await replay(operator, { record: recordPath });
  const { outcome, reason, message, events } = record;
  expect(run).toMatchObject({ outcome, reason, message, events });
  const { conditions = [], ...status } = record.status ?? {};
  expect(run.status).toEqual(status);
  expect(Object.values(run.conditions)).toEqual(
    conditions.map((condition) => ({ ...condition, lastTransitionTime: expect.any(String) })),
  );
  expect(run.logs.map((line) => line.message)).toEqual(record.logs.map((line) => line.message));

  const code = testSourceFor({ record, recordPath, operatorPath: "operator.ts" })
    .replace(/^import .*$/gm, "")
    .replace("import.meta.dirname", '"/"')
    .replace(/^test\(/m, "return test(");
  const generated = AsyncFunction("test", "expect", "resolve", "replay", "operator", code);
  const passing = generated((_title, body) => body(), expect, resolve, replay, operator);
  if (outcome === "failed" || outcome === "stalled") await expect(passing).rejects.toThrow(/to be undefined/);
  else await passing;
  return run;
}
