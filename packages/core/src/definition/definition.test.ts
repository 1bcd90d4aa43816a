import { expect, test } from "vitest";
import { ConfigMap } from "../kinds/index.ts";
import { anyKind } from "./any-kind.ts";
import { defineController, definitionOf } from "./definition.ts";
import { Website } from "./test/website.ts";

const define = (options: object) => definitionOf(defineController(Website, { reconcile() {}, ...options }));

test("the defaults are those that the manual states", () => {
  expect(define({})).toMatchObject({
    name: "website",
    condition: "Ready",
    concurrency: 16,
    timeout: 120_000,
    resync: undefined,
    backoff: { first: 100, longest: 300_000 },
  });
});

test("a kind whose status is someone else's gets no condition", () => {
  expect(defineController(ConfigMap, { reconcile() {} })).toMatchObject({
    managesStatus: false,
    condition: undefined,
  });
});

test("a selector that selects everything is none", () => {
  expect(define({ selector: { labels: {} } }).selector).toBeUndefined();
});

test.each([
  [{ finalise() {} }, 'has no option "finalise"'],
  [{ reconcile: undefined }, "needs a reconcile function"],
  [{ name: "My Site" }, "lower-case"],
  [{ concurrency: 0 }, "whole number of 1 or more"],
  [{ timeout: 30 }, "timeout must be a duration"],
  [{ resync: { seconds: 0 } }, "resync must be longer than zero"],
  [{ owns: [undefined] }, "modules that import each other"],
  [{ reads: ConfigMap }, "reads holds something that is not a kind"],
  [{ reads: [anyKind] }, "That is only for owns"],
  [{ clusters: ["edge"] }, 'clusters must be true, "secret" or "serviceAccount"'],
  [{ selector: { app: "web" } }, 'selector has no option "app"'],
  [{ condition: "Dns ready" }, "cannot be a condition's type"],
  [{ finalizer: "a b" }, "is not a finalizer's name"],
  [{ takeOver: ["manager"] }, "takeOver must hold lists of names"],
  [{ takeOver: { fieldManagers: "manager" } }, "takeOver must hold lists of names"],
  [{ takeOver: { managers: ["manager"] } }, 'takeOver has no option "managers"'],
  [{ takeOver: { finalizers: ["a b"] } }, "is not a finalizer's name"],
  [{ takeOver: { finalizers: ["orphan"] } }, "the garbage collector's"],
  [{ finalizer: "a.example/b", takeOver: { finalizers: ["a.example/b"] } }, "in only one of the two"],
])("%o is refused", (options, message) => {
  expect(() => define(options)).toThrow(message);
});

test("only what defineController returned is a controller", () => {
  expect(() => definitionOf({ reconcile() {} } as never)).toThrow("what defineController returned");
});

test.each([
  { resync: 0 },
  { backoff: { frist: { seconds: 1 } } },
  { backoff: { seconds: 1 } },
  { finalize: "x" },
])("%j is refused", (options) => {
  expect(() => defineController(Website, { reconcile() {}, ...(options as object) })).toThrow();
});
