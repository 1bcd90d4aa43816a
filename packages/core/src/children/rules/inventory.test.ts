import { expect, test } from "vitest";
import { formatInventory, isAbandoned, isCollected, MOST_ENTRIES, parseInventory } from "./inventory.ts";

const maps = { apiVersion: "v1", kind: "ConfigMap" };
const entries = [
  { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" },
  { ...maps, namespace: "shop" },
  { cluster: "secret/prod:config", ...maps, namespace: "shop" },
  { cluster: "serviceaccount/ci", ...maps, namespace: "shop" },
];
// This text is stored in users' clusters.
const STORED =
  '[{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole"},' +
  '{"apiVersion":"v1","kind":"ConfigMap","namespace":"."},' +
  '{"cluster":"secret/prod:config","apiVersion":"v1","kind":"ConfigMap","namespace":"shop"},' +
  '{"cluster":"serviceaccount/ci","apiVersion":"v1","kind":"ConfigMap","namespace":"."}]';

test("the stored form depends on neither order nor repeats, and opens whole", () => {
  expect(formatInventory([...entries.toReversed(), ...entries], "shop")).toBe(STORED);
  expect(parseInventory(STORED, "shop")).toEqual(entries);
  expect(formatInventory([], "shop")).toBeUndefined();
});

test("a restore into another namespace takes along what was beside the owner, and not what is in another cluster", () => {
  expect(parseInventory(STORED, "copy").map(({ namespace }) => namespace)).toEqual([
    undefined,
    "copy",
    "shop",
    "copy",
  ]);
});

test.each(
  [
    "not JSON",
    "{}",
    [null, 7, []],
    [{ ...maps, apiVersion: "../../v1" }],
    [{ ...maps, kind: "a/b" }],
    [{ ...maps, namespace: "a/b" }],
    [{ ...maps, cluster: "secret/kube-system/admin" }],
    [{ ...maps, cluster: "secret/shop/prod" }],
    [{ ...maps, cluster: "serviceaccount/ci:x" }],
  ].map((each) => [typeof each === "string" ? each : JSON.stringify(each)]),
)("%s has no entries", (text) => {
  expect(parseInventory(text, "shop")).toEqual([]);
});

test("no more entries are read than could have been written", () => {
  expect(parseInventory(JSON.stringify(Array(5000).fill(maps)), "shop")).toHaveLength(MOST_ENTRIES);
});

test("the garbage collector reaches this cluster, and there only a namespaced owner's own namespace", () => {
  expect(entries.map((entry) => isCollected(entry, "shop"))).toEqual([false, true, false, true]);
  expect(entries.map((entry) => isCollected(entry, undefined))).toEqual([true, true, false, true]);
});

test("only a whole name is abandoned", () => {
  const owner = {
    metadata: { annotations: { "trimtab.dev/abandon": "secret/prod-2, example.com/v1/Widget" } },
  };
  const names = ["secret/prod", "secret/prod-2", "example.com/v1/Widget"];
  expect(names.map((name) => isAbandoned(owner, name))).toEqual([false, true, true]);
});
