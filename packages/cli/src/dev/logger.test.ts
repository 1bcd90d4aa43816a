import { expect, test } from "vitest";
import { quietLogger } from "./logger.ts";

test("a failure is told again only when it is another, of another object, or after a recovery", () => {
  const lines = [];
  const logger = quietLogger((line) => lines.push(line.trim().split(" ").at(-1)));
  const fail = (object, message, label) =>
    logger.error({ object, error: { message } }, `Failed: ${message} ${label}`);
  fail("a", "x", "first");
  fail("a", "x", "retry");
  fail("b", "x", "other-object");
  fail("a", "y", "other-error");
  logger.info({ object: "a" }, "Reconciled");
  fail("a", "y", "relapse");
  expect(lines).toEqual(["first", "other-object", "other-error", "Reconciled", "relapse"]);
});
