import fc from "fast-check";
import { expect, test } from "vitest";
import { Places } from "./places.ts";

const KEYS = ["a", "b", "c", "d", "e", "f"];

/** A controller in miniature. Every object wants a change, and `stored` is all that outlasts a crash. */
function world(atOnce: number, restarts: (key: string) => boolean) {
  const stored = new Set<string>();
  const changed = new Set<string>();
  const restarting = new Set<string>();
  const runs = new Map<string, "begun" | "asking" | "granted" | "marked" | "refused">();
  const queued = new Set<string>();
  const woken: string[] = [];
  let places: Places;
  const start = (): void => {
    runs.clear();
    for (const key of KEYS) queued.add(key);
    const wake = (key: string): boolean => (woken.push(key), queued.add(key), true);
    places = new Places({ atOnce, holders: () => [...stored], wake });
    places.open();
  };
  const end = (key: string, how: "refused" | "through"): void => {
    runs.delete(key);
    places.ended(key, how);
  };
  start();
  return {
    changed,
    restarting,
    stored,
    woken,
    runs,
    crash: start,
    trigger: (key: string) => void queued.add(key),
    giveUp: (key: string) => places.refuse(key),
    becomeReady: (key: string) => void (restarting.delete(key) && queued.add(key)),
    /** Takes an object one step further, and says whether there was one to take. */
    step(key: string): boolean {
      const state = runs.get(key);
      if (state === "asking" || (!state && !queued.delete(key))) return false;
      if (!state) {
        places.began(key);
        runs.set(key, "begun");
      } else if (state === "refused") {
        end(key, "refused");
      } else if (changed.has(key)) {
        if (!restarting.has(key)) stored.delete(key);
        end(key, "through");
      } else if (state === "begun") {
        runs.set(key, "asking");
        places.ask(key, (isGranted) => runs.set(key, isGranted ? "granted" : "refused"));
      } else if (state === "granted" && restarts(key)) {
        stored.add(key);
        runs.set(key, "marked");
        places.settle();
      } else {
        changed.add(key);
        if (restarts(key)) restarting.add(key);
      }
      return true;
    },
  };
}

function runOut(it: ReturnType<typeof world>): void {
  while (KEYS.map((key) => it.step(key)).includes(true));
}

test("no more than the places restart, and in the end all do, however runs, crashes and patience interleave", () => {
  const move = fc.tuple(
    fc.oneof(
      { weight: 12, arbitrary: fc.constant("step" as const) },
      { weight: 4, arbitrary: fc.constantFrom("trigger", "giveUp", "becomeReady") },
      { weight: 1, arbitrary: fc.constant("crash" as const) },
    ),
    fc.constantFrom(...KEYS),
  );
  const moves = fc.array(move, { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), fc.subarray(KEYS), moves, (atOnce, harmless, script) => {
      const it = world(atOnce, (key) => !harmless.includes(key));
      for (const [what, key] of script) {
        it[what](key);
        const atWork = [...it.runs].flatMap(([other, state]) => (state === "granted" ? [other] : []));
        expect(new Set([...it.stored, ...it.restarting, ...atWork]).size).toBeLessThanOrEqual(atOnce);
      }
      for (runOut(it); it.restarting.size > 0; runOut(it)) for (const key of KEYS) it.becomeReady(key);
      expect([it.changed.size, it.stored.size, it.runs.size]).toEqual([KEYS.length, 0, 0]);
    }),
    { seed: 18, numRuns: 300 },
  );
});

test("a change that restarts nothing refuses nobody", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...KEYS), { maxLength: 100, size: "max" }), (order) => {
      const it = world(1, () => false);
      for (const key of order) it.step(key);
      runOut(it);
      expect([it.changed.size, it.woken]).toEqual([KEYS.length, []]);
    }),
    { seed: 18, numRuns: 100 },
  );
});

test("each free place wakes one object, the one that has waited longest", () => {
  const it = world(1, () => true);
  runOut(it);
  for (const [index, key] of KEYS.entries()) {
    expect([[...it.restarting], it.woken]).toEqual([[key], KEYS.slice(1, index + 1)]);
    it.becomeReady(key);
    runOut(it);
  }
});

test("nothing is lent before the holders are known, nor while a mark may have been stored", () => {
  const answers: string[] = [];
  const places = new Places({ atOnce: 1, holders: () => [], wake: () => true });
  const ask = (key: string): void => places.ask(key, (isGranted) => answers.push(`${key} ${isGranted}`));
  ask("a");
  expect(answers).toEqual([]);
  places.open();
  places.ended("a", "unsure");
  ask("b");
  expect(answers).toEqual(["a true"]);
  places.drop("a");
  expect(answers).toEqual(["a true", "b true"]);
});

test("while there is a line, a run is refused at once, and leaves its slot to the one whose turn it is", () => {
  let holders = ["x"];
  const answers: string[] = [];
  const places = new Places({ atOnce: 1, holders: () => holders, wake: () => true });
  const ask = (key: string): void => places.ask(key, (isGranted) => answers.push(`${key} ${isGranted}`));
  places.open();
  ask("a");
  holders = [];
  places.ended("a", "refused");
  ask("b");
  expect([places.reserved, answers]).toEqual([["a"], ["a false", "b false"]]);
});

test("an unhealthy object steps aside once, and then has its turn behind the others", () => {
  const places = new Places({ atOnce: 1, holders: () => [], wake: () => true });
  places.open();
  expect(places.stepAside("sick")).toBe(true);
  places.ended("sick", "refused");
  places.ask("well", (isGranted) => expect(isGranted).toBe(true));
  places.lineUp();
  expect([places.reserved, places.stepAside("sick")]).toEqual([[], false]);
  places.ended("well", "through");
  expect([places.reserved, places.stepAside("sick")]).toEqual([["sick"], false]);
});

test("an object that cannot be woken gives its turn to the next", () => {
  let holders = ["x"];
  const places = new Places({ atOnce: 1, holders: () => holders, wake: (key) => key !== "a" });
  places.open();
  for (const key of ["a", "b", "c"]) places.ask(key, () => places.ended(key, "refused"));
  holders = [];
  places.settle();
  expect([places.reserved, [...places.waiting]]).toEqual([["b"], ["b", "c"]]);
});
