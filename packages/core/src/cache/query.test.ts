import { expect, test } from "vitest";
import { queryId, queryOf, valuesAt } from "./query.ts";

const object = {
  "metadata.namespace": "other",
  metadata: { name: "a", namespace: "shop", labels: { "example.com/tier": "web" } },
  spec: {
    ref: "x,y=z\\",
    size: 3,
    paused: false,
    nothing: null,
    names: ["one", "two"],
    volumes: [{ secret: { name: "tls" } }, { emptyDir: {} }],
  },
};

test.each([
  ["spec.size", ["3"]],
  ["spec.paused", ["false"]],
  ["spec.names", ["one", "two"]],
  ["spec.volumes.secret.name", ["tls"]],
  ["metadata.labels.example.com/tier", ["web"]],
  ...["metadata", "spec.nothing", "spec.absent.deeper", "spec.ref.length", "spec.constructor.name"].map(
    (path) => [path, [""]],
  ),
])("the values at %s are %j", (path, values) => expect(valuesAt(object, path)).toEqual(values));

test.each([
  ["", { fields: { "spec.ref": "x,y=z\\" } }, true],
  ["shop", { fields: { "spec.names": "two", "spec.absent": "" }, labels: "example.com/tier" }, true],
  ["other", { fields: { "spec.names": "two" } }, false],
  ["", { fields: "spec.names!=two" }, false],
  ["", { fields: "spec.names!=three,spec.size==3" }, true],
  ["", { fields: "spec.size=3", labels: { "example.com/tier": "db" } }, false],
  ["", { labels: { absent: "" } }, false],
])("in %j, %j matches: %s", (namespace, selector, wanted) => {
  expect(queryOf(namespace, selector).matches(object)).toBe(wanted);
});

test("only what must have one value can be looked up", () => {
  const selector = { labels: "a=1,b!=2,c in (3,4),d", fields: "spec.e=5,spec.f!=6" };
  expect(queryOf("shop", selector).equalities).toMatchObject([
    { path: "spec.e", value: "5" },
    { path: "metadata.namespace", value: "shop" },
    { path: "metadata.labels.a", value: "1" },
  ]);
});

test("two spellings of one question share an id", () => {
  expect(queryId("a", { fields: { x: "1", y: "2" } })).toBe(queryId("a", { fields: "y==2,x=1", labels: {} }));
  expect(queryId("a", { fields: "x=1" })).not.toBe(queryId("a", { labels: "x=1" }));
});
