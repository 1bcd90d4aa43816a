import { expect, test } from "vitest";
import { Fleet } from "./fleet.ts";

const row = (name, outcome) => ({
  table: "objects",
  key: name,
  value: outcome && { controller: "note", object: { name }, last: { outcome } },
});

test("among 10,000 objects the failing come first, and the counts follow each change", () => {
  const fleet = new Fleet();
  fleet.apply(Array.from({ length: 10_000 }, (_, index) => row(`n${19_999 - index}`, "ready")));
  fleet.apply([row("n15000", "stalled"), row("n14000", "waiting"), row("n10000", undefined)]);
  expect(fleet.first("note", 3).map(({ object }) => object.name)).toEqual(["n15000", "n14000", "n10001"]);
  expect(fleet.describe("note")).toBe("1 failing, 1 waiting, 9997 ready");
  fleet.apply([row("n15000", "ready")]);
  expect([fleet.count("note", "failing"), fleet.count("note")]).toEqual([0, 9999]);
  expect(fleet.describe("other")).toBe("no objects");
});
