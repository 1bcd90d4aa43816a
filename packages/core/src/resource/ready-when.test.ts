import { expect, test } from "vitest";
import { z } from "zod";
import { defineKind } from "./define-kind.ts";
import { isReady, readiness } from "./readiness.ts";
import { defineResource } from "./resource.ts";

const names = (kind: string) => ({ group: "ready-when.example.com", version: "v1", kind });
const of = ({ apiVersion, kind }: { apiVersion: string; kind: string }, status?: object, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: "a", uid: "1", resourceVersion: "1", generation: 2, ...metadata },
  status,
});
const says = (type: string, status: string, more = {}) => ({ conditions: [{ type, status, ...more }] });

const Gate = defineKind({ ...names("Gate"), readyWhen: "Programmed" });
const Machine = defineKind({ ...names("Machine"), readyWhen: ({ status }) => status?.phase === "Up" });
const Monitor = defineKind({ ...names("Monitor"), readyWhen: "exists" });

test.each([
  ["a condition that is true", "ready", of(Gate, says("Programmed", "True"))],
  ["a condition that is false", "progressing", of(Gate, says("Programmed", "False"))],
  ["a condition that lags", "progressing", of(Gate, says("Programmed", "True", { observedGeneration: 1 }))],
  ["another condition", "progressing", of(Gate, says("Ready", "True"))],
  ["no condition", "progressing", of(Gate)],
  ["Stalled in place of the condition", "failed", of(Gate, says("Stalled", "True"))],
  ["a function that holds", "ready", of(Machine, { phase: "Up" })],
  ["a function that does not", "progressing", of(Machine, { phase: "Down", ...says("Ready", "True") })],
  [
    "a function that holds of a status that lags",
    "progressing",
    of(Machine, { phase: "Up", observedGeneration: 1 }),
  ],
  ["a function, and Stalled", "failed", of(Machine, says("Stalled", "True"))],
  ["existence", "ready", of(Monitor)],
  [
    "existence, whatever its status",
    "ready",
    of(Monitor, { observedGeneration: 1, ...says("Ready", "False") }),
  ],
  [
    "existence, while it is deleted",
    "progressing",
    of(Monitor, {}, { deletionTimestamp: "2024-01-01T00:00:00Z" }),
  ],
])("with %s, an object is %s", (_, state, object) => expect(readiness(object).state).toBe(state));

test("with no rule, the message says how to give one", () => {
  expect(readiness(of(defineKind(names("Plain"))))).toMatchObject({
    reason: "NoStatus",
    message: expect.stringContaining('readyWhen: "exists"'),
  });
});

test("a resource whose status is someone else's has a rule for each version", () => {
  const spec = z.object({});
  const otherVersions = { v2: { spec, readyWhen: "Up" } };
  const Theirs = defineResource({
    ...names("Theirs"),
    spec,
    managesStatus: false,
    readyWhen: "exists",
    otherVersions,
  });
  const { v2 } = Theirs.otherVersions;
  expect([of(Theirs), of(v2), of(v2, says("Up", "True"))].map(isReady)).toEqual([true, false, true]);
  expect(() => defineResource({ ...names("Ours"), spec, readyWhen: "Up" })).toThrow(
    /readyWhen: .*managesStatus: false/,
  );
});

test("no status is waited for where the CRD has no place for one", () => {
  const imported = { spec: z.object({}), managesStatus: false, verbatim: true };
  expect(isReady(of(defineResource({ ...names("Without"), ...imported })))).toBe(true);
  expect(isReady(of(defineResource({ ...names("With"), ...imported, status: z.looseObject({}) })))).toBe(
    false,
  );
});

test.each([true, null, "", "Exists", "Ready=True", ["Ready"], { type: "Ready" }])(
  "%j is refused",
  (readyWhen) => {
    expect(() => defineKind({ ...names("Bad"), readyWhen })).toThrow(/readyWhen: .* is not valid.*"exists"/);
  },
);

test.each([
  ["Async", Promise.resolve(false)],
  ["Wordy", "False"],
])("a function of %s that gives no boolean is an error, and never ready", (kind, result) => {
  const Kind = defineKind({ ...names(kind), readyWhen: () => result });
  expect(() => isReady(of(Kind))).toThrow("must return true or false");
});

test("a kind can be defined again, but not with another rule", () => {
  defineKind({ ...names("Gate"), readyWhen: "Programmed" });
  defineKind(names("Gate"));
  expect(() => defineKind({ ...names("Gate"), readyWhen: "exists" })).toThrow('has "Programmed"');
  expect(isReady(of(Gate, says("Ready", "True")))).toBe(false);
});
