import { expect, test } from "vitest";
import type { KubeBody, KubeObject } from "../../resource/kind.ts";
import { seal } from "../declaration.ts";
import { identityOf } from "../../definition/identity.ts";
import { isKept, markAsChild, ownerKeyOf, withOrigin } from "./marks.ts";
import { claimOn, OURS_TO } from "./ownership.ts";
import { website } from "../../definition/test/website.ts";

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

const claim = (live: KubeObject, more = {}) =>
  claimOn(live, { owner, identity, formerManagers: [], ...more });

test("labels alone do not make a child, and a namesake has none that its predecessor takes along", () => {
  const isListed = (live, of = owner) => OURS_TO.list.includes(claim(live, { owner: of }));
  expect(isListed(edited(child(), appliedByUs))).toBe(true);
  expect(isListed(edited(child(), { ownerReferences: undefined }))).toBe(false);
  expect(isListed(edited(child(), appliedByUs), website({ uid: "uid-2" }))).toBe(false);
});

test("a child says which namespace it was made in", () => {
  const placeIn = (body) => withOrigin(body, owner).metadata.annotations["trimtab.dev/namespace"];
  const bodies = [
    {},
    { keep: true },
    { metadata: { namespace: "far" } },
    { metadata: { namespace: undefined } },
  ];
  expect(bodies.map((options) => placeIn(child(options)))).toEqual(["shop", "shop", "far", undefined]);
});

const unmarked = { labels: undefined, annotations: undefined };
const sibling = website({ name: "blog", uid: "uid-9" });
const predecessor = website({ uid: "uid-0" });
const MADE = "2026-01-01T00:00:00Z";

/** As the server has it after our apply. */
function stored(options = {}, { placed = true } = {}): KubeObject {
  const body = placed ? withOrigin(child(options), options.of ?? owner) : child(options);
  const references = (body.metadata.ownerReferences ?? []).map(({ uid }) => [`k:{"uid":"${uid}"}`, {}]);
  const fieldsV1 = { "f:metadata": { "f:ownerReferences": Object.fromEntries(references) } };
  const manager = (options.by ?? identity).fieldManager;
  const managedFields = [{ manager, operation: "Apply", time: MADE, fieldsV1 }];
  return edited(body, { uid: "c", creationTimestamp: MADE, managedFields });
}

const restored = (object: KubeObject, metadata = {}) =>
  edited(object, { ownerReferences: undefined, creationTimestamp: "2026-02-01T00:00:00Z", ...metadata });
const far = { metadata: { namespace: "far" } };
const byManager = { managedFields: [{ manager: "manager", operation: "Update" }] };

test.each([
  ["our child", stored(), "child"],
  ["our child without its labels", edited(stored({ keep: true }), { labels: {} }), "child"],
  ["our child in another namespace", stored(far), "child"],
  ["one there that does not say where it was made", stored(far, { placed: false }), "child"],
  ["our child, restored beside its owner", restored(stored()), "child"],
  ["our child, replaced by hand", edited(stored({ keep: true }), unmarked), "stripped"],
  ["a copy of our child", restored(stored(), byManager), "named"],
  ["what an earlier operator made for the owner", edited(child(), { ...unmarked, ...byManager }), "listed"],
  ["what the handler made with ctx.client", edited(stored(), unmarked), "listed"],
  ["somebody's plain object", edited(child({ keep: true }), unmarked), "unclaimed"],
  ["another object's child", stored({ of: sibling }), "taken"],
  ["another object's kept child", stored({ of: sibling, keep: true }), "taken"],
  ["the child of a namesake elsewhere", stored({ of: website({ namespace: "far", uid: "uid-8" }) }), "taken"],
  ["another controller's child", stored({ by: identityOf("web", "dns") }), "taken"],
  ["a predecessor's child", stored({ of: predecessor }), "leaving"],
  ["a predecessor's kept child", stored({ of: predecessor, keep: true }), "child"],
  [
    "that child being deleted",
    edited(stored({ of: predecessor, keep: true }), { deletionTimestamp: MADE }),
    "leaving",
  ],
  [
    "a predecessor's child, restored without managedFields",
    restored(stored({ of: predecessor }), byManager),
    "listed",
  ],
  ["a predecessor's child elsewhere", stored({ of: predecessor, ...far }), "child"],
  [
    "one that may as well be an orphan's copy",
    stored({ of: predecessor, ...far }, { placed: false }),
    "named",
  ],
  ["a predecessor's restored child", restored(stored({ of: predecessor })), "child"],
])("the claim on %s is told", (_, live, expected) => {
  expect(claim(live)).toBe(expected);
});

test.each([
  ["an ordinary child", stored(), "child"],
  ["one that does not say where it was made", stored({}, { placed: false }), "child"],
  ["a kept child", stored({ keep: true }), "child"],
  ["a kept child that does not say where it was made", stored({ keep: true }, { placed: false }), "listed"],
  ["a child without its managedFields", edited(stored(), byManager), "listed"],
  ["a child from a third namespace", stored(far), "named"],
  ["such a child that does not say so", stored(far, { placed: false }), "listed"],
])(
  "%s that is restored into another namespace is neither listed nor pruned by the original",
  (_, live, expected) => {
    const copy = restored(live, { namespace: "copy" });
    expect(claim(copy)).toBe("named");
    expect(claim(copy, { owner: website({ namespace: "copy", uid: "uid-5" }) })).toBe(expected);
    expect(claim(copy, { owner: website({ namespace: "copy", name: "blog", uid: "uid-6" }) })).toBe("taken");
  },
);

test("an orphan that is copied at once belongs to the owner beside the copy", () => {
  // Orphaning takes the reference out of managedFields too, and the times tell nothing.
  const managedFields = [{ manager: identity.fieldManager, operation: "Apply", time: MADE }];
  const copy = edited(stored(), { namespace: "copy", ownerReferences: undefined, managedFields });
  expect(claim(copy, { owner: website({ namespace: "copy", uid: "uid-5" }) })).toBe("child");
  expect(claim(copy, { owner: website({ uid: "uid-2" }) })).toBe("named");
});

test("an owner that is being deleted inherits nothing", () => {
  const live = stored({ of: predecessor, keep: true });
  expect(claim(live, { owner: website({ deletionTimestamp: MADE }) })).toBe("named");
});

test("takeOver makes a former manager's children ours, but not whatever else it wrote", () => {
  const formerManagers = ["manager", "old/site"];
  expect(claim(edited(child(), { ...unmarked, ...byManager }), { formerManagers })).toBe("child");
  expect(claim(stored({ by: identityOf("old", "site"), keep: true }), { formerManagers })).toBe("child");
  expect(claim(edited(child({ keep: true }), { ...unmarked, ...byManager }), { formerManagers })).toBe(
    "unclaimed",
  );
  const applied = { managedFields: [{ manager: "manager", operation: "Apply" }] };
  expect(claim(edited(child({ keep: true }), { ...unmarked, ...applied }), { formerManagers })).toBe(
    "unclaimed",
  );
});

test("an object that was seen to lose every trace is known by its uid", () => {
  const live = edited(stored({ keep: true }), { ...unmarked, ...byManager });
  expect([claim(live), claim(live, { unmarked: ["c"] })]).toEqual(["unclaimed", "named"]);
});
