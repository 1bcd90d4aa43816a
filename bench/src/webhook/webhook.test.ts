import { expect, test } from "vitest";
import { measureWebhook } from "./measure.ts";
import { judgeWebhook } from "./webhook.ts";

test.each([
  [1, true],
  [2, false],
])("with %i slow answers in 100, the target is met: %s", (slow, met) => {
  const operator = Array.from({ length: 100 }, (_, index) => (index < slow ? 50 : 1));
  expect(judgeWebhook(100, [{ operator, bare: [1] }]).targets).toMatchObject([{ met }]);
});

test("the built operator and the bare server allow every review", async () => {
  const { operator, bare } = await measureWebhook(20, 1);
  expect([operator.length, bare.length]).toEqual([20, 20]);
}, 120_000);
