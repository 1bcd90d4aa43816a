import { expect, test } from "vitest";
import type { Condition } from "../resource/kind.ts";
import { checkConditionType, checkReason, conditionsFor, mergeConditions } from "./conditions.ts";

const words = { reason: "Because", message: "" };

test.each([
  ["ready", { Ready: "True", Reconciling: null, Stalled: null }],
  ["waiting", { Ready: "False", Reconciling: "True", Stalled: null }],
  ["failed", { Ready: "False", Reconciling: "True", Stalled: null }],
  ["stalled", { Ready: "False", Reconciling: null, Stalled: "True" }],
  ["conflict", {}],
  ["cancelled", {}],
] as const)("a run that ends as %s gives %j", (outcome, expected) => {
  const changes = conditionsFor("Ready", { outcome, ...words });
  expect(Object.fromEntries(changes.map(([type, state]) => [type, state?.status ?? null]))).toEqual(expected);
});

test("a controller with a condition of its own touches no other", () => {
  expect(conditionsFor("DnsReady", { outcome: "stalled", ...words })).toEqual([
    ["DnsReady", { type: "DnsReady", status: "False", ...words }],
  ]);
});

test("others' conditions keep their place, and a time moves only with its status", () => {
  const state = (type: string, status: Condition["status"] = "True", message = "") => ({
    ...words,
    type,
    status,
    message,
  });
  const old = (type: string) => ({ ...state(type), lastTransitionTime: "2020-01-01T00:00:00Z" });
  const changes = new Map([
    ["New", state("New")],
    ["Reworded", state("Reworded", "True", "other")],
    ["Flipped", state("Flipped", "False")],
    ["Removed", null],
  ]);
  const merged = mergeConditions(
    ["Flipped", "Theirs", "Removed", "Reworded"].map(old),
    changes,
    new Date("2030-01-01T00:00:00.500Z"),
  );
  expect(merged).toEqual([
    { ...state("Flipped", "False"), lastTransitionTime: "2030-01-01T00:00:00Z" },
    old("Theirs"),
    { ...old("Reworded"), message: "other" },
    { ...state("New"), lastTransitionTime: "2030-01-01T00:00:00Z" },
  ]);
});

test.each(["", "Secret is missing", "Ends:", "a".repeat(129)])(
  "%j is neither a reason nor a type",
  (text) => {
    expect(() => checkReason(text)).toThrow("one CamelCase word");
    expect(() => checkConditionType(text)).toThrow('such as "DnsReady"');
  },
);
