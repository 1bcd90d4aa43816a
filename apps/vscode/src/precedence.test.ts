import { expect, test } from "vitest";
import { inPrecedence } from "./precedence.ts";

function copy(file: string, ...fields: string[]) {
  const properties = Object.fromEntries(fields.map((name) => [name, { type: "string" }]));
  const versions = [{ schema: { openAPIV3Schema: { properties } } }];
  return { file, crd: { spec: { group: "a.io", names: { kind: "Site" }, versions } } };
}
const order = (...copies) => inPrecedence(copies).map(({ file }) => file);

test("the copy with the most fields comes first, and among equals the one outside a chart", () => {
  const [source, chart] = ["/p/config/crd/site.yaml", "/p/charts/site/crds/site.yaml"];
  expect(order(copy(source, "a"), copy(chart, "a", "b"))).toEqual([chart, source]);
  expect(order(copy(chart, "a"), copy(source, "a", "b"))).toEqual([source, chart]);
  expect(order(copy(chart, "a"), copy(source, "a"))).toEqual([source, chart]);
});

test("TypeScript leaves out the YAML that was made from it", () => {
  expect(order(copy("/p/crd.yaml", "a", "removed"), copy("/p/site.ts", "a"))).toEqual(["/p/site.ts"]);
});
