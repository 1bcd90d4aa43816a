import fc from "fast-check";
import { expect, test } from "vitest";
import { cut, only, subtract, union } from "./field-sets.ts";

const path = fc.array(fc.constantFrom("f:a", "f:b", 'k:{"name":"c"}'), { minLength: 1, maxLength: 4 });
const paths = fc.array(path, { minLength: 1, maxLength: 8 });
const treeOf = (all: string[][]) => union(all.map(only))!;
const setOf = (all: string[][]) => new Set(all.map((steps) => steps.join(" ")));
const isWithin = (inner: string[], outer: string[]) => outer.every((step, index) => inner[index] === step);

function membersOf(tree, above: string[] = []): string[][] {
  if (!tree) return [];
  const below = Object.entries(tree).flatMap(([step, node]) =>
    step === "." ? [] : membersOf(node, [...above, step]),
  );
  return below.length === 0 || tree["."] ? [above, ...below] : below;
}

test("the trees behave as the sets of fields that they stand for, and are never changed", () => {
  fc.assert(
    fc.property(paths, paths, path, (left, right, one) => {
      const [some, others] = [treeOf(left), treeOf(right)];
      const before = JSON.stringify([some, others]);
      expect(setOf(membersOf(union([some, others])))).toEqual(setOf([...left, ...right]));
      expect(setOf(membersOf(subtract(some, others)))).toEqual(
        setOf(left.filter((field) => !right.some((taken) => isWithin(taken, field)))),
      );
      expect(setOf(membersOf(cut(some, one)))).toEqual(setOf(left.filter((field) => !isWithin(field, one))));
      expect(JSON.stringify([some, others])).toBe(before);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
