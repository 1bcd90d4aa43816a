import { expect, test } from "vitest";
import { RetryFilter } from "./retry-filter.ts";

const run = { controller: "note", object: { uid: "1" } };
const attempt = (attempt: number, outcome = "failed", said = "Trying") => [
  { type: "log", run, message: said },
  { type: "run-ended", run, attempt, outcome, message: outcome, causes: [{ type: "retry" }] },
];

test("retries that repeat a failure are counted, and what one says anew is kept", () => {
  const retries = Array.from({ length: 11 }, (_, index) => attempt(index + 2));
  const entries = [attempt(1), ...retries, attempt(13, "failed", "News"), attempt(14, "ready")].flat();
  const printed = new RetryFilter().pass(entries).map(({ count, message }) => count ?? message);
  expect(printed).toEqual(["Trying", "failed", 1, 10, "News", 12, "Trying", "ready"]);
});
