import { expect, test } from "vitest";
import { complaintOf } from "./probe.ts";

const service = { type: "service", name: "hooks", namespace: "shop", port: 443 };

test.each([
  [{ type: "uncalled" }, "does not call the webhooks at the Service shop/hooks"],
  [{ type: "failed", message: "no endpoints." }, "cannot reach the webhooks at the Service shop/hooks"],
])("a probe that does not arrive is reported after a while: %j", (result, words) => {
  expect(complaintOf(result, service, 5000)).toBeUndefined();
  expect(complaintOf(result, service, 31_000)).toContain(words);
  expect(complaintOf({ type: "arrived", digest: "a" }, service, 31_000)).toBeUndefined();
});
