import fc from "fast-check";
import { expect, test } from "vitest";
import type { RunEntry } from "../messages/index.ts";
import { describeRetries, foldRetries } from "./retries.ts";

function run(uid: string, seq: number, fields: Partial<RunEntry> = {}): RunEntry {
  return {
    ...{ type: "run-ended", seq, time: 1000 * seq, level: "error", handler: "reconcile" },
    run: { id: `k-${seq}`, controller: "site", object: { apiVersion: "v1", kind: "Site", name: uid, uid } },
    ...{
      causes: [{ type: "retry" }],
      attempt: 2,
      queuedFor: 0,
      started: 0,
      duration: 1,
      writes: [],
      skipped: 0,
    },
    ...{ outcome: "failed", reason: "Error", message: `Request a${seq}f timed out` },
    ...fields,
  };
}

test("folding loses no run, and hides only a retry that fails as the object's run before it did", () => {
  const step = fc.record({
    uid: fc.constantFrom("a", "b"),
    how: fc.constantFrom("retry", "retry", "retry", "other", "edited", "ready"),
  });
  const FIELDS = {
    retry: {},
    other: { message: "Refused" },
    edited: { causes: [{ type: "retry" }, { type: "edited" }] },
    ready: { outcome: "ready" },
  } as const;
  const property = fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
    const runs = steps.map(({ uid, how }, seq) => run(uid, seq, FIELDS[how]));
    const isRepeat = steps.map(({ uid, how }, seq) => {
      const before = steps.slice(0, seq).findLast((it) => it.uid === uid)?.how;
      return how === "retry"
        ? before === "retry" || before === "edited"
        : how === "other" && before === "other";
    });
    const folds = foldRetries(runs);
    expect(folds.map(({ first }) => first)).toEqual(runs.filter(({ seq }) => !isRepeat[seq]));
    for (const uid of "ab") {
      const unfolded = folds
        .filter(({ first }) => first.run.object.uid === uid)
        .flatMap(({ first, retries }) => [first, ...retries]);
      expect(unfolded).toEqual(runs.filter((it) => it.run.object.uid === uid));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("retries that history has evicted are counted too", () => {
  const first = run("a", 1, { attempt: 1 });
  expect(describeRetries({ first, retries: [] }, 0)).toBeUndefined();
  expect(describeRetries({ first, retries: [run("a", 2)] }, 5000)).toBe(
    "1 retry failed in the same way, 3 s ago: Request a2f timed out",
  );
  expect(describeRetries({ first, retries: [run("a", 2, { attempt: 15 })] }, 5000)).toMatch(/^14 retries/);
});

test.each([
  ["The provider answered 503", "The provider answered 401", 2],
  ["It exited with 1.", "It exited with 137.", 2],
  ["No answer at 12:00:01, after 1003ms", "No answer at 12:00:09, after 998ms", 1],
  ["read ECONNRESET 10.0.0.1:41234", "read ECONNRESET 10.0.0.1:50001", 1],
])("%s, and then %s, make %i rows", (first, second, rows) => {
  expect(foldRetries([run("a", 1, { message: first }), run("a", 2, { message: second })])).toHaveLength(rows);
});
