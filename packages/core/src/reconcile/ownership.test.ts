import { expect, test } from "vitest";
import type { KubeBody, KubeObject } from "../resource/object.ts";
import { seal } from "./declaration.ts";
import { identityOf } from "./identity.ts";
import { claimOn, isChildOf, isKept, markAsChild, ownerKeyOf } from "./ownership.ts";
import { website } from "./test/website.ts";

const identity = identityOf("web", "website");
const owner = website();

function child({ of = owner, by = identity, keep = false, metadata = {} } = {}): KubeObject {
  const body: KubeBody = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace: "shop", name: "page", ...metadata },
  };
  markAsChild(body, of, by, keep);
  seal({ body, options: { keep } });
  return body as KubeObject;
}

const edited = (object: KubeObject, metadata: object) => ({
  ...object,
  metadata: { ...object.metadata, ...metadata },
});
const appliedByUs = { managedFields: [{ manager: "web/website", operation: "Apply" }] };

test("a child's marks keep their stored format", () => {
  expect(child().metadata).toEqual({
    namespace: "shop",
    name: "page",
    labels: {
      "trimtab.dev/operator": "web",
      "trimtab.dev/controller": "website",
      "trimtab.dev/owner-uid": "uid-1",
    },
    annotations: { "trimtab.dev/owner": "shop/home", "trimtab.dev/applied": "rnVb7QoujB0aGfceEfpE5M" },
    ownerReferences: [
      {
        apiVersion: "example.com/v1",
        kind: "Website",
        name: "home",
        uid: "uid-1",
        controller: true,
        blockOwnerDeletion: true,
      },
    ],
  });
  expect(child({ keep: true }).metadata.annotations?.["trimtab.dev/keep"]).toBe("true");
});

test("a child that is kept, elsewhere or cluster-scoped has no reference, but still leads to its owner", () => {
  for (const options of [
    { keep: true },
    { metadata: { namespace: "other" } },
    { metadata: { namespace: undefined } },
  ]) {
    expect(child(options).metadata.ownerReferences).toBeUndefined();
    expect(ownerKeyOf(child(options), identity)).toBe("shop/home");
  }
  expect(child({ of: website({ namespace: undefined }) }).metadata.ownerReferences).toHaveLength(1);
  expect(ownerKeyOf(child(), identityOf("web", "dns"))).toBeUndefined();
});

test("metadata that was copied from a live, kept child gives the same child as none", () => {
  const copy = child({
    metadata: { ...child({ keep: true }).metadata, uid: "u", resourceVersion: "7", ...appliedByUs },
  });
  expect(copy).toEqual(child());
  expect(isKept(copy)).toBe(false);
});

test("labels alone do not make a child, and a namesake has none of its predecessor's", () => {
  expect(isChildOf(edited(child(), appliedByUs), owner, identity)).toBe(true);
  expect(isChildOf(child(), owner, identity)).toBe(false);
  expect(isChildOf(edited(child(), appliedByUs), website({ uid: "uid-2" }), identity)).toBe(false);
});

const unmarked = { labels: undefined, annotations: undefined };
const sibling = website({ name: "blog", uid: "uid-9" });
const predecessor = website({ uid: "uid-0" });

test.each([
  ["our child", child(), { type: "ours" }],
  [
    "our child without its labels",
    edited(child({ keep: true }), { labels: {}, ...appliedByUs }),
    { type: "ours" },
  ],
  ["what an earlier operator made for the owner", edited(child(), unmarked), { type: "ours" }],
  ["somebody's plain object", edited(child({ keep: true }), unmarked), { type: "nobody" }],
  ["another object's child", child({ of: sibling }), { type: "other", holder: "Website blog" }],
  ["another object's kept child", child({ of: sibling, keep: true }), { type: "other" }],
  ["another controller's child", child({ by: identityOf("web", "dns") }), { type: "other" }],
  ["a predecessor's child", child({ of: predecessor }), { type: "predecessor", leaving: true }],
  [
    "a predecessor's kept child",
    child({ of: predecessor, keep: true }),
    { type: "predecessor", leaving: false },
  ],
])("the claim on %s is told", (_, live, claim) => {
  expect(claimOn(live, owner, identity, () => false)).toMatchObject(claim);
});
