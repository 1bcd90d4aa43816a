// The first format of what is kept in a cluster, spelt out here so that no change to the runtime can change it.
import { createHash } from "node:crypto";
import { defineController } from "@trimtab/core";
import { ClusterRole, ConfigMap, Secret } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { controlledBy } from "./backup.ts";
import { Widget } from "./resources.ts";
import { stage } from "./stage.ts";

const sorted = (_key, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

function appliedInFormat1(owner, kind, { name, namespace }, data, keep = false) {
  const isBeside = !keep && namespace === owner.metadata.namespace;
  const metadata = {
    name,
    namespace,
    labels: {
      "trimtab.dev/operator": "test",
      "trimtab.dev/controller": "widget",
      "trimtab.dev/owner-uid": owner.metadata.uid,
    },
    annotations: {
      "trimtab.dev/owner": `${owner.metadata.namespace}/a`,
      ...(keep && { "trimtab.dev/keep": "true" }),
    },
    ownerReferences: isBeside ? [{ ...controlledBy(owner)[0], blockOwnerDeletion: true }] : undefined,
  };
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, data };
  const hashed = JSON.stringify(kind === Secret ? { ...body, data: Object.keys(data) } : body, sorted);
  metadata.annotations["trimtab.dev/applied"] = createHash("sha256")
    .update(hashed)
    .digest("base64url")
    .slice(0, 22);
  return plane.client.apply(kind, body, { fieldManager: "test/widget" });
}

test("children in the first format are taken up, listed, pruned and deleted, and none is written to", async () => {
  const s = await stage();
  const [near, far] = [s.namespace, await plane.namespace()];
  const owner = await s.widget("a", {}, { finalizers: ["test.trimtab.dev/widget"] });
  const data = { text: btoa("one") };
  const children = [
    [ConfigMap, { name: "plain", namespace: near }, data, {}],
    [ConfigMap, { name: "kept", namespace: near }, data, { keep: true }],
    [Secret, { name: "once", namespace: near }, data, { once: true, keep: true }],
    [ConfigMap, { name: "far", namespace: far }, data, {}],
    [ConfigMap, { name: "far-kept", namespace: far }, data, { keep: true }],
    [Secret, { name: "far-once", namespace: far }, data, { once: true }],
    [ClusterRole, { name: far }, undefined, {}],
  ];
  for (const [kind, place, data, { keep }] of children)
    await appliedInFormat1(owner, kind, place, data, keep);
  await appliedInFormat1(owner, ConfigMap, { name: "dropped", namespace: far }, data);

  const owns = [ConfigMap, Secret, ClusterRole];
  const controller = defineController(Widget, {
    owns,
    async reconcile(_widget, ctx) {
      const found = await Promise.all(owns.map((kind) => ctx.children(kind)));
      for (const [kind, metadata, data, options] of children)
        await ctx.apply(kind, { metadata, data }, options);
      await ctx.prune();
      ctx.setStatus({ count: found.flat().length });
    },
  });
  await s.start(controller, { namespaces: [near, far] });
  expect((await s.ready("a")).status.count).toBe(8);
  expect(s.writes()).toEqual(["patch widgets a", "delete configmaps dropped", "patch widgets a status"]);

  await s.delete(Widget, "a");
  await s.gone(Widget, "a");
  const left = [ConfigMap, Secret].map((kind) => plane.client.list(kind, { namespace: far }));
  expect((await Promise.all(left)).flat().map(({ metadata }) => metadata.name)).toEqual(["far-kept"]);
  expect(await plane.client.get(ClusterRole, far)).toBeUndefined();
});
