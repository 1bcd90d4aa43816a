import fc from "fast-check";
import { expect, test } from "vitest";
import type { KubeObject } from "../resource/kind.ts";
import { Overlay } from "./overlay.ts";
import { Simulation, type Action } from "./test/simulation.ts";

const key = fc.constantFrom("a", "a", "a", "b");
const action = fc.constantFrom<Action>(
  "put",
  "put",
  "relabel",
  "relabel",
  "delete",
  "delete",
  "no-op",
  "get",
);
const anyStep = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(fc.constantFrom("own", "own", "foreign"), key, action) },
  { weight: 4, arbitrary: fc.tuple(fc.constant("answer"), fc.nat(3), fc.nat(7)) },
  { weight: 4, arbitrary: fc.tuple(fc.constantFrom("watch", "watch", "watch", "watch", "bookmark", "list")) },
);

test.each([
  ["without", false],
  ["with", true],
])(
  "%s a selector, any history is read back, converges, loses no change and has only true echoes",
  (_, selects) => {
    const property = fc.property(fc.array(anyStep, { maxLength: 40, size: "max" }), (steps) => {
      const simulation = new Simulation(selects);
      for (const step of steps) {
        if (step.length === 1) simulation[step[0]]();
        else if (step[0] === "answer") simulation.answer(step[1], step[2] === 7);
        else simulation[step[0]](step[1], step[2]);
      }
      simulation.catchUp();
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  },
);

test.each(["answer", "echo"])("each of our writes is known as ours when its %s comes first", (first) => {
  const simulation = new Simulation(false);
  for (const action of ["put", "put", "no-op", "delete"] as const) {
    simulation.foreign("a", action === "no-op" ? "put" : "get");
    simulation.own("a", action);
    if (first === "echo") simulation.watch();
    simulation.answer();
  }
  simulation.catchUp();
  expect(simulation.echoes).toEqual([1, 2, 4]);
});

const stored = (uid: string, resourceVersion: string) =>
  ({ metadata: { name: "a", uid, resourceVersion } }) as KubeObject;

function emptyOverlay(): Overlay<string> {
  const overlay = new Overlay<string>();
  overlay.listed([], "1");
  return overlay;
}

test("an object that we deleted before the watch showed it never appears", () => {
  const overlay = emptyOverlay();
  overlay.removed("a", "x");
  overlay.event({ type: "ADDED", object: stored("x", "2") });
  expect(overlay.get("a")).toBeUndefined();
});

test("a relist reports the end of an object that only our own answers ever showed", () => {
  const overlay = emptyOverlay();
  overlay.answered(stored("x", "2"), true);
  overlay.removed("a", "x");
  overlay.listing();
  expect(overlay.listed([], "3")).toMatchObject([{ previous: stored("x", "2"), current: undefined }]);
});

test("after a restore of etcd a list is believed, though its versions are older", () => {
  const overlay = emptyOverlay();
  overlay.answered(stored("x", "900"), true);
  overlay.removed("a", "x");
  overlay.listing();
  overlay.listed([stored("x", "5")], "6");
  expect([overlay.get("a"), overlay.pending]).toEqual([stored("x", "5"), 0]);
});

test("versions too large for a number keep their order", () => {
  const overlay = emptyOverlay();
  overlay.event({ type: "ADDED", object: stored("x", "9007199254740992") });
  overlay.answered(stored("x", "9007199254740993"), true);
  expect(overlay.get("a")?.metadata.resourceVersion).toBe("9007199254740993");
});

test("when the kind goes, its objects go, whatever we were last told", () => {
  const overlay = emptyOverlay();
  overlay.answered(stored("x", "2"), true);
  expect(overlay.listed([], undefined)).toMatchObject([{ key: "a", current: undefined }]);
  expect([overlay.get("a"), overlay.pending]).toEqual([undefined, 0]);
});
