import fc from "fast-check";
import { expect, test } from "vitest";
import { FieldTrees } from "./field-trees.ts";

const objectWith = (fieldsV1) => ({ metadata: { managedFields: [{ manager: "us", fieldsV1 }] } });
const treeOf = (object) => object.metadata.managedFields[0].fieldsV1;

test("objects share all of their trees but the branch with their owner's uid", () => {
  const trees = new FieldTrees();
  const [first, second] = ["a", "b"].map((uid) =>
    treeOf(trees.share(objectWith({ "f:data": { "f:x": {} }, "f:owners": { [`k:${uid}`]: {} } }))),
  );
  expect(second["f:data"]).toBe(first["f:data"]);
  expect([first["f:owners"], second["f:owners"]]).toEqual([{ "k:a": {} }, { "k:b": {} }]);
});

test("objects of several makes that take turns each share with their own", () => {
  const trees = new FieldTrees();
  const shared = ["api", "db", "api", "db"].map((make) =>
    treeOf(trees.share(objectWith({ "f:spec": { [make]: {} } }))),
  );
  expect(shared[2]).toBe(shared[0]);
  expect(shared[3]).toBe(shared[1]);
});

test("sharing changes no object, neither the new one nor any before it", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.constant({}),
      fc.dictionary(fc.constantFrom("f:a", "f:b", "."), tie("tree"), { noNullPrototype: true }),
    ),
  }));
  const property = fc.property(fc.array(tree), (given) => {
    const trees = new FieldTrees();
    expect(given.map((each) => trees.share(objectWith(structuredClone(each)))).map(treeOf)).toEqual(given);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
