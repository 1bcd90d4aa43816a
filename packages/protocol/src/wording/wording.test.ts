import { expect, test } from "vitest";
import { REDACTED, type Cause, type RecordedRead, type RecordedWrite } from "../record/index.ts";
import * as words from "./index.ts";

const site = { apiVersion: "example.com/v1", kind: "Website", namespace: "shop", name: "web" };
const deployment = { ...site, apiVersion: "apps/v1", kind: "Deployment" };

test.each<[Cause, string]>([
  [
    { type: "child", object: deployment, change: "updated", paths: ["spec.replicas"], managers: ["kubectl"] },
    "Deployment web changed: spec.replicas, by kubectl",
  ],
  [
    { type: "read", object: { ...site, kind: "Secret", namespace: "vault" }, change: "deleted" },
    "Secret vault/web was deleted",
  ],
  [
    { type: "edited", paths: [..."abcdef"], count: 4 },
    "The Website was edited: a, b, c and 3 more (4 times)",
  ],
  [
    { type: "watch", object: deployment, change: "created", runs: ["k-1"] },
    "Deployment web was created, by run k-1",
  ],
  [
    { type: "child", object: deployment, paths: ["status.a", "status.b", "status.c", "spec.replicas"] },
    "Deployment web changed: spec.replicas, status",
  ],
  [{ type: "child", count: 30 }, "A child changed (30 times)"],
  [{ type: "rollout", reason: "Its turn has come" }, "Its turn has come"],
  [{ type: "external", reason: "webhook" }, "The operator's code asked for it: webhook"],
  [{ type: "from-a-later-release" as never }, "from-a-later-release"],
])("a cause reads as a sentence: %j", (cause, text) => {
  expect(words.describeCause(cause, site)).toBe(text);
});

test("what is reached through ctx.cluster is named with it", () => {
  const far = { ...deployment, cluster: "secret/far" };
  const list = { ...far, name: undefined, cluster: "serviceaccount/ci" };
  const read = (call, target) =>
    words.describeRead({ call, target, objects: [], at: 0, duration: 0 }, site.namespace);
  expect([
    words.describeCause({ type: "child", object: far }, site),
    words.describeTarget({ ...far, subresource: "scale" }, site.namespace),
    words.describeTarget({ ...far, name: "" }),
    read("get", far),
    read("children", list),
  ]).toEqual([
    "Deployment web in cluster secret/far changed",
    "the scale of Deployment web in cluster secret/far",
    "a new Deployment in cluster secret/far",
    "Deployment web in cluster secret/far: absent",
    "Its Deployment children as serviceaccount/ci: 0 objects",
  ]);
});

test("many causes stay on one line", () => {
  expect(words.describeCauses(Array(5).fill({ type: "retry" }), site)).toMatch(/due; and 2 more causes$/);
});

test("ignored changes say how many, why, and what changed last", () => {
  expect(words.describeIgnored({ reason: "own-write", count: 3, changed: deployment }, site)).toBe(
    "3 changes made by the controller itself",
  );
  expect(words.describeIgnored({ reason: "paused", count: 2, paths: ["spec.html"] }, site)).toBe(
    "2 changes made while it was paused (last: spec.html of Website web)",
  );
});

const write = (more: Partial<RecordedWrite>): RecordedWrite => {
  const call = { at: 0, duration: 1, call: "apply", verb: "apply" } as const;
  return { ...call, target: deployment, outcome: "written", effect: "updated", ...more };
};

test.each<[Partial<RecordedWrite>, string]>([
  [
    {
      changes: [
        { path: ["metadata", "generation"], before: 1, after: 2 },
        { path: ["status", "replicas"], before: 1, after: 2 },
        { path: ["spec", "replicas"], before: 5, after: 0 },
      ],
    },
    "Updated Deployment web: spec.replicas 5 → 0",
  ],
  [
    {
      changes: [
        { path: ["data", "tls.key"], before: REDACTED, after: REDACTED },
        { path: ["a"], after: null },
        { path: ["b"], before: 1 },
        { path: ["c"], after: {} },
      ],
    },
    'Updated Deployment web: data["tls.key"] changed, a set to null, b removed, c added',
  ],
  [
    { effect: "created", target: { ...deployment, subresource: "scale" } },
    "Created the scale of Deployment web",
  ],
  [{ outcome: "skipped" }, "Left Deployment web as it was"],
  [
    {
      outcome: "failed",
      verb: "create",
      target: { ...deployment, name: "" },
      error: { name: "E", message: "No" },
    },
    "Failed to create a new Deployment: No",
  ],
])("a write says what it did: %#", (more, text) => {
  expect(words.describeWrite(write(more), "shop")).toBe(text);
});

test("a read gives its answer, and counts what the record left out", () => {
  const read: RecordedRead = { at: 0, duration: 0, call: "get", target: deployment, objects: [] };
  const list = {
    call: "list",
    target: { ...deployment, name: undefined },
    labels: "a=b",
    omitted: 9,
  } as const;
  expect(words.describeRead(read, "shop")).toBe("Deployment web: absent");
  expect(words.describeRead({ ...read, ...list, objects: [{}] })).toBe(
    "Every Deployment in shop with a=b: 10 objects",
  );
});

test("the next run counts down, and never into the past", () => {
  const next = { cause: "retry", delay: 10_000 } as const;
  expect([6000, 11_000].map((elapsed) => words.describeNextRun(next, elapsed))).toEqual([
    "A retry in 4 s",
    "A retry any moment now",
  ]);
  expect(words.describeNextRun({ cause: "resync", delay: 36e6 })).toBe("A resync in 10 h");
});

test("a source line is relative only to a folder that holds it", () => {
  const source = { file: "/app/src/a.ts", line: 3, column: 1 };
  expect(words.describeSource(source, "/app")).toBe("src/a.ts:3");
  expect(words.describeSource(source, "/ap")).toBe("/app/src/a.ts:3");
});

test("an object's state and prospect put what stops it first", () => {
  const last = {
    id: "k-1",
    ended: 0,
    duration: 1,
    attempt: 3,
    outcome: "failed",
    reason: "Error",
    message: "No",
  } as const;
  const counts = { runs: 3, children: 0, readyChildren: 0 };
  const state = { controller: "c", object: { ...site, uid: "u" }, paused: false, last, ...counts };
  const retrying = { ...state, next: { cause: "retry", at: 5000 } } as const;

  expect(words.describeState(state)).toBe("Website shop/web is failing (3 times in a row): No");
  expect(words.describeProspect(retrying, 1000)).toMatch(/^A retry in 4 s, or /);
  expect(words.describeState({ ...retrying, paused: true })).toBe("Website shop/web is paused");
  expect(
    words.describeState({ ...state, paused: true, pause: { reason: "disk", holdsDeletion: true } }),
  ).toBe("Website shop/web is paused, which holds up its deletion: disk");
  expect(words.describeProspect({ ...retrying, paused: true }, 1000)).toMatch(
    /^Nothing, until it is resumed/,
  );
  expect(words.describeState({ ...state, paused: true, gone: true })).toContain("is gone");
});
