import { expect, test } from "vitest";
import { itemName } from "./item-names.ts";

const numbers = (count: number) => [...Array(count).keys()];
const nodeOf = (names: string[]) => Object.fromEntries([".", ...names].map((name) => [name, {}]));
const nameOf = (keys: object) => `k:${JSON.stringify(keys)}`;

test("in a long list, an item still gets the first name that fits the keys which it has", () => {
  const ports = numbers(20).flatMap((port) => ["TCP", "UDP"].map((protocol) => ({ port, protocol })));
  const node = nodeOf(ports.map(nameOf));
  expect(ports.map((port) => itemName(node, port))).toEqual(ports.map(nameOf));
  const items = [{ port: 7 }, { protocol: "UDP" }, {}, { port: "7" }, { port: 20 }, 7, undefined];
  expect(items.map((item) => itemName(node, item))).toEqual([
    ...[ports[14], ports[1], ports[0]].map((port) => nameOf(port ?? {})),
    ...Array(4).fill(undefined),
  ]);
});

test("a long list may name its items by their values, or by keys that differ", () => {
  const values = numbers(20).map((number) => `v:"${number}"`);
  expect(["7", 7].map((item) => itemName(nodeOf(values), item))).toEqual(['v:"7"', undefined]);
  const uneven = nodeOf([...numbers(20).map((port) => nameOf({ port })), nameOf({ name: "a" }), 'v:"a"']);
  expect([{ port: 20, name: "a" }, "a"].map((item) => itemName(uneven, item))).toEqual([
    nameOf({ name: "a" }),
    'v:"a"',
  ]);
});

test("an item is looked at no more often in a long list than in a short one", () => {
  const looksIn = (length: number): number => {
    let looks = 0;
    const last = {
      get name() {
        looks++;
        return length - 1;
      },
    };
    itemName(nodeOf(numbers(length).map((name) => nameOf({ name }))), last);
    return looks;
  };
  expect(looksIn(500)).toBe(looksIn(50));
});
