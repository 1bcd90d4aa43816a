import { expect, test } from "vitest";
import { planMoves } from "./plan.ts";

const objectsIn = (counts: Record<string, number>, more = {}) =>
  Object.entries(counts).flatMap(([label, count]) =>
    Array.from({ length: count }, (_, index) => ({
      name: `${label}-${index}`,
      namespace: "shop",
      uid: `${label}-${index}`,
      label: label === "none" ? undefined : label,
      isChild: false,
      deletionTimestamp: undefined,
      finalizers: [],
      ...more,
    })),
  );

test("every small distribution is evened out with the fewest moves, and then stays", () => {
  const shards = ["default", "a", "b"];
  for (let code = 0; code < 6 ** 4; code++) {
    const [none = 0, a = 0, b = 0, gone = 0] = [0, 1, 2, 3].map((place) => Math.floor(code / 6 ** place) % 6);
    const objects = objectsIn({ none, a, b, gone });
    const moves = planMoves(objects, shards);
    const after = objects.map((object) => {
      const to = moves.find((move) => move.object === object)?.to;
      return to ? { ...object, label: to === "default" ? undefined : to } : object;
    });
    const counts = [undefined, "a", "b"].map((label) => after.filter((it) => it.label === label).length);
    expect(counts.reduce((sum, count) => sum + count)).toBe(objects.length);
    expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);

    const least = Math.floor(objects.length / 3);
    const costs = [0, 1, 2, 3, 4, 5, 6, 7]
      .map((extra) => [0, 1, 2].map((place) => least + ((extra >> place) & 1)))
      .filter((quotas) => quotas.reduce((sum, quota) => sum + quota) === objects.length)
      .map((quotas) => [none, a, b].reduce((sum, has, at) => sum + Math.max(0, has - quotas[at]!), gone));
    expect(moves).toHaveLength(Math.min(...costs));
    expect(planMoves(after, shards)).toEqual([]);
  }
}, 60_000);

test("a child stays, even in a shard that goes", () => {
  expect(planMoves(objectsIn({ none: 4, gone: 1 }, { isChild: true }), ["default", "a"])).toEqual([]);
});

test("a label that no shard selects is replaced", () => {
  const moves = planMoves(objectsIn({ default: 1, "": 1, Upper: 1 }), ["default"]);
  expect(moves.map(({ to }) => to)).toEqual(["default", "default", "default"]);
});

test("an object that is being deleted is the last to move", () => {
  const objects = [
    ...objectsIn({ a: 1 }),
    ...objectsIn({ a: 1 }, { deletionTimestamp: "2026-01-01T00:00:00Z" }),
  ];
  expect(planMoves(objects, ["a", "b"])).toEqual([{ object: objects[0], to: "b" }]);
});

test("the odd objects of several kinds go to different shards", () => {
  const load = new Map<string, number>();
  const place = () => planMoves(objectsIn({ gone: 1 }), ["a", "b"], load)[0]?.to;
  expect([place(), place()]).toEqual(["a", "b"]);
});
