import type { Cause } from "@trimtab/protocol/record";
import { expect, test } from "vitest";
import { mergeCause } from "./cause.ts";

function merged(causes: Cause[]): Cause[] {
  const result: Cause[] = [];
  for (const cause of causes) mergeCause(result, cause);
  return result;
}

const child = (name: string, apiVersion = "v1"): Cause => ({
  type: "child",
  object: { apiVersion, kind: "Service", name },
});

test("causes of one type and object become one, with all their paths and managers", () => {
  expect(
    merged([
      { type: "edited", paths: ["spec.a"], managers: ["helm"] },
      child("a"),
      { type: "edited", paths: ["spec.a", "spec.b"], managers: ["kubectl"] },
      { type: "edited" },
    ]),
  ).toEqual([
    { type: "edited", paths: ["spec.a", "spec.b"], managers: ["helm", "kubectl"], count: 3 },
    child("a"),
  ]);
});

test("kinds of one name from two groups are told apart", () => {
  expect(merged([child("a"), child("a", "serving.knative.dev/v1")])).toHaveLength(2);
});

test("beyond twenty, causes are counted but not told apart, and no type is lost", () => {
  const causes = merged([
    ...Array.from({ length: 500 }, (_, index) => child(`c${index}`)),
    { type: "deleting" },
  ]);
  expect(causes.slice(19)).toEqual([child("c19"), { type: "child", count: 480 }, { type: "deleting" }]);
});

test("a cause keeps twenty paths", () => {
  const [cause] = merged(
    Array.from({ length: 50 }, (_, index) => ({ type: "edited", paths: [`p${index}`] })),
  );
  expect(cause?.paths).toHaveLength(20);
});
