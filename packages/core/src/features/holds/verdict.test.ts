import { expect, test } from "vitest";
import { placeOf } from "../../cache/key.ts";
import { claimsAnnotationOf, holdPrefixOf, identityOf } from "../../definition/identity.ts";
import { Namespace, Secret } from "../../kinds/core.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { claimEdits, claimsOf } from "./claims.ts";
import { addressOf, holdEdits, releaseEdits } from "./marks.ts";
import { type Finding, type Hold, judgeHold } from "./verdict.ts";

const identity = identityOf("web", "site");
const annotation = claimsAnnotationOf(identity);
const prefix = holdPrefixOf(identity);
const near = placeOf(Secret, "a/creds");
const far = placeOf(Secret, "b/creds");
const deleted = { deletionTimestamp: "2030-01-01T00:00:00Z" };

const object = (uid: string, metadata: object = {}): KubeObject => ({
  apiVersion: "example.com/v1",
  kind: "Site",
  metadata: { name: "x", namespace: "a", uid, resourceVersion: "1", ...metadata },
});
const entry = {
  apiVersion: "v1",
  kind: "Secret",
  plural: "secrets",
  namespace: ".",
  name: "creds",
  by: "old",
};
const claiming = (...entries: unknown[]) => ({ annotations: { [annotation]: JSON.stringify(entries) } });
const listing = object("old", claiming(entry));

test.each<[string, Partial<Hold>, Partial<Finding>, string]>([
  ["its holder lives", {}, { objects: [object("old")] }, "needed"],
  [
    "its holder is paused, though it does not need it",
    { isDisowned: true },
    { objects: [object("old", { annotations: { "trimtab.dev/paused": "true" } })] },
    "needed",
  ],
  [
    "its holder has yet to be finalized",
    {},
    { objects: [object("old", { ...deleted, finalizers: [identity.finalizer] })] },
    "needed",
  ],
  ["its holder has been finalized", {}, { objects: [object("old", deleted)] }, "stale"],
  ["its holder has disowned it", { isDisowned: true }, { objects: [object("old")] }, "stale"],
  ["only a namesake lives", {}, { objects: [object("new")] }, "stale"],
  ["a restored holder claims it", {}, { objects: [object("new", claiming(entry))] }, "inherited"],
  [
    "the heir has been finalized",
    {},
    { objects: [object("new", { ...deleted, ...claiming(entry) })] },
    "stale",
  ],
  ["it is a copy", { place: far }, { objects: [listing] }, "stale"],
  [
    "it is a copy that a restored holder claims",
    { place: far },
    { objects: [listing, object("new", { namespace: "b", ...claiming(entry) })] },
    "inherited",
  ],
  ["it has its holder's address", { place: far, address: "a/x" }, { objects: [listing] }, "needed"],
  ["its holder elsewhere has no claims", { place: far }, { objects: [object("old")] }, "needed"],
  ["its holder's namespace is closed to us", {}, { searched: "nowhere" }, "unknown"],
  ["its own namespace has no holder", {}, { searched: "install" }, "stale"],
  ["it has no namespace to search", { place: placeOf(Namespace, "a") }, { searched: "install" }, "unknown"],
])("the verdict on a hold when %s", (_title, hold, finding, type) => {
  const verdict = judgeHold(
    { uid: "old", place: near, ...hold },
    { objects: [], searched: "everywhere", ...finding },
    identity,
  );
  expect(verdict.type).toBe(type);
});

test("claims are stored relative to the holder's namespace", () => {
  const edits = claimEdits(object("old"), annotation, [{ kind: Secret, key: "a/creds", by: "old" }]);
  expect(edits.at(-1)).toMatchObject({ value: claiming(entry).annotations });
  expect(claimEdits(listing, annotation, claimsOf(listing, annotation).values())).toEqual([]);
});

test("claims that make no sense are left out", () => {
  const wrong = [{ name: ".." }, { name: "a/b" }, { plural: "../x" }, { apiVersion: "../v1" }, { by: 1 }];
  const holder = object("old", claiming(null, ...wrong.map((part) => ({ ...entry, ...part }))));
  expect(claimsOf(holder, annotation).size).toBe(0);
  for (const text of ["{", "{}", "null"])
    expect(claimsOf(object("old", { annotations: { [annotation]: text } }), annotation).size).toBe(0);
});

test("only a holder in another namespace leaves its address, and a copy of that is none", () => {
  const finalizer = `${prefix}old`;
  expect(JSON.stringify(holdEdits(object("held"), finalizer, listing))).not.toContain("annotations");
  const annotations = { [finalizer]: "a/x holds b/x" };
  expect(holdEdits(object("held", { namespace: "b" }), finalizer, listing).at(-1)).toMatchObject({
    value: annotations,
  });
  expect(addressOf(object("held", { namespace: "b", annotations }), finalizer)).toBe("a/x");
  expect(addressOf(object("held", { namespace: "c", annotations }), finalizer)).toBeUndefined();
});

test("a release keeps others' finalizers and addresses", () => {
  const [one, two] = [`${prefix}1`, `${prefix}2`];
  const held = object("held", {
    finalizers: [one, "other", two],
    annotations: { [one]: "", [two]: "", x: "" },
  });
  expect(releaseEdits(held, prefix, new Set(["1"])).slice(1)).toEqual([
    { op: "replace", path: ["metadata", "finalizers"], value: ["other", two] },
    { op: "remove", path: ["metadata", "annotations", one] },
  ]);
  expect(releaseEdits(held, prefix, new Set(["3"]))).toEqual([]);
});
