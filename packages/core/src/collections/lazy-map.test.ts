import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lazyMap } from "./lazy-map.ts";

const box = (value) => ({ value });

test("only the elements that are read are made, each once", () => {
  const made = [];
  const array = lazyMap([1, 2, 3], (value) => (made.push(value), box(value)));
  expect([array.length, Array.isArray(array), made]).toEqual([3, true, []]);
  expect(array[1]).toBe(array.at(-2));
  expect(made).toEqual([2]);
});

test("it is copied, serialized and shown like any array", () => {
  const lazy = () => lazyMap([1, 2], box);
  const plain = [1, 2].map(box);
  expect(structuredClone(lazy())).toEqual(plain);
  expect(JSON.stringify(lazy())).toBe(JSON.stringify(plain));
  expect(inspect({ list: lazy() })).toBe(inspect({ list: plain }));
  expect(Object.entries(lazy())).toEqual(Object.entries(plain));
  expect(lazy()).toStrictEqual(plain);
});

test("any edits leave it equal to a plain array that had the same", () => {
  const edits = [
    (array) => array.sort((a, b) => b.value - a.value),
    (array) => array.reverse(),
    (array) => array.shift(),
    (array) => array.pop(),
    (array) => array.unshift(box(7)),
    (array) => array.push(box(8)),
    (array) => array.splice(1, 2, box(9)),
    (array) => (array[0] = box(10)),
    (array) => array.at(-1) && array.at(-1).value++,
    (array) => (array.length = Math.min(array.length, 2)),
  ];
  fc.assert(
    fc.property(fc.array(fc.nat()), fc.array(fc.constantFrom(...edits)), (items, chosen) => {
      const [lazy, plain] = [lazyMap(Object.freeze(items), box), items.map(box)];
      for (const edit of chosen) expect(edit(lazy)).toEqual(edit(plain));
      expect(lazy).toEqual(plain);
    }),
    { seed: 1 },
  );
});
