import { describe, expect, test } from "vitest";
import { defineController, definitionOf } from "../../definition/definition.ts";
import { identityOf } from "../../definition/identity.ts";
import { ConfigMap } from "../../kinds/index.ts";
import type { KubeObject } from "../../resource/kind.ts";
import type { Pacer } from "../../run/rollout-condition.ts";
import { areDifferentSpecs, isPaced, stampOf } from "./asked.ts";
import { awaiting, isThrough, newPlace, placeIn } from "./place.ts";
import { Progress, type Sight } from "./progress.ts";
import { effectOf } from "./workloads.ts";

const identity = identityOf("web", "site");
const rollout = { atOnce: 1, progressDeadline: 1000 };
const PLACE = "site.web.trimtab.dev/rollout-place";

function object(rest: object = {}, metadata: object = {}): KubeObject {
  const identified = { name: "a", uid: "1", resourceVersion: "1", generation: 2, ...metadata };
  return { apiVersion: "example.com/v1", kind: "Site", metadata: identified, ...rest };
}

test.each([true, 2, null, {}, { atOnce: 0 }, { atOnce: 1.5 }, { atOnce: "2" }])(
  "rollout: %j is refused",
  (given) => {
    const options = { rollout: given as { atOnce: number }, reconcile: () => undefined };
    expect(() => defineController(ConfigMap, options)).toThrow(/rollout must say how many.*\{ atOnce: 2 \}/);
  },
);

test("the deadline for progress is five minutes unless it is given", () => {
  const controller = defineController(ConfigMap, { rollout: { atOnce: 3 }, reconcile: () => undefined });
  expect(definitionOf(controller).rollout).toEqual({ atOnce: 3, progressDeadline: 300_000 });
});

describe("isPaced", () => {
  const main: Pacer = { identity, definition: { rollout, managesStatus: true, condition: "Ready" } };
  const foreign: Pacer = { identity, definition: { rollout, managesStatus: false, condition: undefined } };
  const observed = (observedGeneration: number, ...conditions: object[]): KubeObject =>
    object({ status: { observedGeneration, conditions } });
  const pending = (reason: string, observedGeneration: number): object => ({
    type: "RolloutPending",
    reason,
    observedGeneration,
  });

  test.each([
    ["at rest", observed(2), true],
    ["merely not ready", observed(2, { type: "Ready", status: "False" }), true],
    ["edited", observed(1), false],
    ["new", observed(-1), false],
    ["not yet ready with its edit", observed(2, pending("NewSpec", 2)), false],
    ["waiting to be taken over", observed(-1, pending("AwaitingRollout", 2)), true],
    ["edited while it waits", observed(-1, pending("AwaitingRollout", 1)), false],
    ["a holder", object({ status: { observedGeneration: 2 } }, { annotations: { [PLACE]: "{}" } }), false],
  ])("an object that is %s", (_what, given, expected) => {
    expect(isPaced(given, main)).toBe(expected);
  });

  test("nothing is paced without the option", () => {
    expect(isPaced(observed(2), { identity, definition: { ...main.definition, rollout: undefined } })).toBe(
      false,
    );
  });

  test("an object that has an earlier operator's workload is not new", () => {
    const inherited = object({ apiVersion: "apps/v1", kind: "StatefulSet" });
    expect(isPaced(observed(-1), main, [inherited])).toBe(true);
  });

  test("a foreign object is paced unless its stamp is of another spec", () => {
    const stamped = (stamp: string): KubeObject =>
      object({ spec: { size: 2 } }, { annotations: { "site.web.trimtab.dev/rollout-spec": stamp } });
    const earlier = stampOf(object({ spec: { size: 1 } }, { generation: 1 }));
    const all = [object(), stamped(stampOf(stamped(""))), stamped(earlier), stamped("new")];
    expect(all.map((it) => isPaced(it, foreign))).toEqual([true, true, false, false]);
  });

  test("neither a new default nor a generation alone is an edit", () => {
    const differs = (size: number, generation: number | undefined, from: number | undefined): boolean =>
      areDifferentSpecs(
        stampOf(object({ size: 1 }, { generation: from })),
        stampOf(object({ size }, { generation })),
      );
    expect([differs(2, 1, 1), differs(1, 2, 1), differs(2, 2, 1)]).toEqual([false, false, true]);
    expect(differs(2, undefined, undefined)).toBe(true);
  });
});

describe("a place", () => {
  const [ready, starting] = [
    { state: "ready", message: "" },
    { state: "progressing", message: "" },
  ] as const;
  const taken = (wasReady: boolean, isDeleted = false) =>
    awaiting(newPlace(new Date(0), wasReady), "w", isDeleted);

  test("asks for no more than the object had before", () => {
    expect(isThrough(taken(true), "ready", [ready])).toBe(true);
    expect(isThrough(taken(true), "ready", [ready, starting])).toBe(false);
    expect(isThrough(taken(true), "waiting", [ready])).toBe(false);
    expect(isThrough(taken(false), "waiting", [ready])).toBe(true);
    expect(isThrough(taken(false), "conflict", [ready])).toBe(false);
  });

  test("is kept while its workload is being made again", () => {
    expect(isThrough(taken(false), "waiting", [undefined])).toBe(false);
    expect(isThrough(taken(false, true), "waiting", [undefined, ready])).toBe(true);
  });

  test("stays small, and is read whatever has been made of it", () => {
    const many = Array.from({ length: 500 }, (_, index) => `w${index}`);
    const place = many.reduce((it, id) => awaiting(it, id, false), taken(true));
    expect([place.workloads.length, place.all]).toEqual([50, true]);
    const read = (text: string) => placeIn(object({}, { annotations: { [PLACE]: text } }), identity);
    expect(read(JSON.stringify(place))).toEqual(place);
    for (const text of ["", "null", "{", '{"workloads":[1],"since":2}'])
      expect(read(text)).toEqual({ since: "", workloads: [], all: false, ready: false });
  });
});

test("a Pod that crashes over and over makes no progress, and a holder that looks ready is run less and less often", () => {
  const sight = (signature: string, state: Sight["state"] = "progressing") => ({ signature, state }) as Sight;
  const progress = new Progress();
  for (let now = 0; now < 1000; now += 100) progress.see(sight(`${now % 200}`), now);
  expect([1099, 1100].map((now) => progress.isStuck(sight("0"), now, 1000))).toEqual([false, true]);

  const seconds = Array.from({ length: 20 }, (_, second) => second);
  expect(seconds.filter((second) => progress.see(sight("ready", "ready"), 1000 * second))).toEqual([
    1, 3, 7, 15,
  ]);
});

test("only a change of what is declared is the first part of a version", () => {
  const child = (rest: object, hash: string, fieldsV1: object = {}): KubeObject =>
    object(rest, {
      annotations: { "trimtab.dev/applied": hash },
      managedFields: [{ manager: "us", operation: "Apply", fieldsV1 }],
    });
  const effect = (before: KubeObject, after: KubeObject, delegated = false) =>
    effectOf(before, after, { manager: "us", delegated });
  const [one, two] = [{ data: { key: "1" } }, { data: { key: "2" } }];

  expect(effect(child(one, "a"), child(two, "b"))).toBe("change");
  expect(effect(child(one, "a"), child(two, "b"), true)).toBe("restart");
  expect(effect(child(one, "a"), child(one, "b"))).toBe("none");
  expect(effect(child({ spec: { replicas: 1 } }, "a"), child({ spec: { replicas: 3 } }, "b"))).toBe("none");
  const scaled = (replicas: number): KubeObject =>
    child({ spec: { replicas, template: { spec: { containers: [] } } } }, `${replicas}`);
  expect([effect(scaled(2), scaled(0)), effect(scaled(0), scaled(2))]).toEqual(["restart", "none"]);
  // Someone else's value is put right, and a Secret gets a new one.
  expect(effect(child(one, "a", { "f:data": { "f:other": {} } }), child(two, "a"))).toBe("none");
  expect(effect(child(one, "a", { "f:data": { "f:key": {} } }), child(two, "a"))).toBe("change");
});
