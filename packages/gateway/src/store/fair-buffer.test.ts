import fc from "fast-check";
import { expect, test } from "vitest";
import { FairBuffer } from "./fair-buffer.ts";

const BUDGET = 1000;
const sum = (items) => items.reduce((total, { bytes }) => total + bytes, 0);

test("it keeps to its budget, spares the newest, and evicts only the oldest of whoever holds the most", () => {
  const step = fc.record({ owner: fc.nat(11), bytes: fc.integer({ min: 1, max: 300 }), retire: fc.nat(15) });
  const property = fc.property(fc.array(step, { maxLength: 200, size: "max" }), (steps) => {
    const owners = Array.from({ length: 12 }, () => ({ gone: false }));
    const newest = [];
    let held = [];
    const buffer = new FairBuffer(BUDGET, (item) => {
      expect(sum(held)).toBeGreaterThan(BUDGET);
      const older = held.filter((other) => !newest.includes(other));
      const shareOf = ({ owner }) =>
        older.filter((other) => (owner.gone ? other.owner.gone : other.owner === owner));
      expect(sum(shareOf(item))).toBe(Math.max(...older.map((other) => sum(shareOf(other)))));
      expect(older.find(({ owner }) => owner === item.owner)).toBe(item);
      held = held.filter((other) => other !== item);
    });
    for (const { owner: index, bytes, retire } of steps) {
      const item = { owner: owners[index], bytes };
      held.push(item);
      newest.push(item);
      while (sum(newest) > BUDGET / 4) newest.shift();
      buffer.add(item.owner, item, bytes);
      expect(sum(held)).toBeLessThanOrEqual(BUDGET);
      if (retire > 0) continue;
      item.owner.gone = true;
      buffer.retire(item.owner);
      owners[index] = { gone: false };
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
