import { expect, test } from "vitest";
import { toJsonPatch } from "../json/diff.ts";
import { addFinalizerEdits, removeFinalizerEdits } from "../resource/metadata-edits.ts";
import { website } from "../definition/test/website.ts";

test("a finalizer is added only if the list is as we saw it and deletion has not begun", () => {
  expect(toJsonPatch(addFinalizerEdits(website({ finalizers: ["theirs"] }), "ours"))).toEqual([
    { op: "test", path: "/metadata/deletionTimestamp", value: null },
    { op: "test", path: "/metadata/finalizers", value: ["theirs"] },
    { op: "add", path: "/metadata/finalizers", value: ["theirs", "ours"] },
  ]);
});

test("nothing is sent when there is nothing to do, or it is too late", () => {
  expect(addFinalizerEdits(website({ finalizers: ["ours"] }), "ours")).toEqual([]);
  expect(addFinalizerEdits(website({ deletionTimestamp: "2030-01-01T00:00:00Z" }), "ours")).toEqual([]);
  expect(removeFinalizerEdits(website({ finalizers: ["theirs"] }), "ours")).toEqual([]);
});

test("each copy of ours is removed from the back, after a test that it is still in its place", () => {
  expect(
    toJsonPatch(removeFinalizerEdits(website({ finalizers: ["ours", "theirs", "ours"] }), "ours")),
  ).toEqual([
    { op: "test", path: "/metadata/finalizers/2", value: "ours" },
    { op: "remove", path: "/metadata/finalizers/2" },
    { op: "test", path: "/metadata/finalizers/0", value: "ours" },
    { op: "remove", path: "/metadata/finalizers/0" },
  ]);
});
