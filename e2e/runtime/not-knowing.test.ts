import { randomUUID } from "node:crypto";
import { defineController, defineKind, optional } from "@trimtab/core";
import { CustomResourceDefinition, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, privateResource, stage } from "./stage.ts";

/** A third party's kind in two versions, of which the first can stop being served. */
async function twoVersions() {
  const { group, plural } = privateResource();
  const version = (name, served) => ({
    name,
    served,
    storage: name === "v1",
    schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
  });
  const crd = (served) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Gizmo", plural },
      versions: [version("v1beta1", served), version("v1", true)],
    },
  });
  await plane.install(crd(true));
  const [Beta, V1] = ["v1beta1", "v1"].map((name) => defineKind({ group, kind: "Gizmo", version: name }));
  const serveBeta = (served) =>
    plane.client.patch(CustomResourceDefinition, `${plural}.${group}`, { spec: crd(served).spec });
  return { Beta, V1, serveBeta };
}

/** A generated key for each tenant that `find` gives. */
async function tenants(Tenant, find, options) {
  const s = await stage();
  await s.create(Tenant, "t");
  await s.start(
    defineController(Widget, {
      ...options,
      owns: [Secret, ...(options.owns ?? [])],
      async reconcile(_widget, ctx) {
        for (const { metadata } of await find(ctx))
          await ctx.apply(
            Secret,
            { metadata: { name: metadata.name }, stringData: { key: randomUUID() } },
            { once: true },
          );
        await ctx.prune({ kinds: [Secret] });
      },
    }),
  );
  await s.widget("a");
  await s.ready("a");
  const key = await s.get(Secret, "t");
  const expectIntact = async () => {
    expect(await s.get(Secret, "t")).toEqual(key);
    expect(s.proxy.writes.filter(({ verb }) => verb === "delete")).toEqual([]);
  };
  return { s, expectIntact };
}

describe("a 404 that discovery does not bear out", () => {
  test.for([
    ["a required kind's watch", false, ({ verb }) => verb === "watch"],
    ["an optional kind's watch", true, ({ verb }) => verb === "watch"],
    ["everything, discovery too", true, () => true],
  ])("empties nothing: %s", async ([, isOptional, matches]) => {
    const { V1 } = await twoVersions();
    const find = (ctx) => (ctx.isServed(V1) ? ctx.list(V1) : []);
    const { s, expectIntact } = await tenants(V1, find, { reads: [isOptional ? optional(V1) : V1] });
    const match = (request) =>
      (request.path === "/apis" || request.path.includes(V1.group)) && matches(request);
    const fault = s.proxy.inject({ match, status: 404 });
    s.proxy.closeWatches({ match });
    await waitFor(() => s.problems().some(({ message }) => message.includes("discovery does not say")));
    await s.edit("a", { size: 2 });
    fault.clear();
    await s.create(V1, "u");
    await s.until(Secret, "u");
    await expectIntact();
  });

  test.for([false, true])("on a get is not absence (optional: %s)", async (isOptional) => {
    const { V1 } = await twoVersions();
    const find = async (ctx) => [ctx.isServed(V1) && (await ctx.get(V1, "t"))].filter(Boolean);
    const { s, expectIntact } = await tenants(V1, find, { reads: [isOptional ? optional(V1) : V1] });
    const fault = s.proxy.inject({ match: { verb: "get", resource: V1.plural }, status: 404, times: 2 });
    await s.patch(V1, "t", { spec: { edited: true } });
    await waitFor(() => fault.hits === 2);
    await s.edit("a", { size: 2 });
    await expectIntact();
  });
});

test.for([
  ["a list", (ctx, kind) => ctx.list(kind)],
  ["a get", async (ctx, kind) => [await ctx.get(kind, "t")].filter(Boolean)],
  ["a list whose failure the handler catches", (ctx, kind) => ctx.list(kind).catch(() => [])],
])("%s of a version that stops being served makes the run wait, and deletes nothing", async ([, find]) => {
  const { Beta, serveBeta } = await twoVersions();
  const { s, expectIntact } = await tenants(Beta, (ctx) => find(ctx, Beta), { reads: [Beta] });
  await serveBeta(false);
  const waiting = await s.reason("a", "KindNotServed");
  expect(condition(waiting, "Reconciling").message).toContain(`does not serve Gizmo (${Beta.apiVersion})`);
  await serveBeta(true);
  await s.ready("a");
  await expectIntact();
});

test("the children of a version that stops being served are not taken for none", async () => {
  const { Beta, serveBeta } = await twoVersions();
  const s = await stage();
  await s.start(
    defineController(Widget, {
      owns: [Beta],
      async reconcile({ status }, ctx) {
        if (status?.count === undefined) await ctx.apply(Beta, { metadata: { name: "a" } });
        ctx.setStatus({ count: (await ctx.children(Beta)).length });
      },
    }),
  );
  await s.widget("a");
  await s.ready("a");
  await serveBeta(false);
  expect((await s.reason("a", "KindNotServed")).status.count).toBe(1);
  await serveBeta(true);
  expect((await s.ready("a")).status.count).toBe(1);
});

test("a ctx.children that cannot be answered is in the record, with its error and its line", async () => {
  const { Beta, serveBeta } = await twoVersions();
  const s = await stage();
  const reconcile = async (_widget, ctx) => void (await ctx.children(Beta));
  await s.start(defineController(Widget, { owns: [Beta], reconcile }));
  await s.widget("a");
  await s.ready("a");
  await serveBeta(false);
  await waitFor(() => s.of("fault-began").some(({ fault }) => fault.includes("is not served")));
  await s.patch(Widget, "a", { spec: { text: "again" } });
  const { record } = await waitFor(() => s.of("run-ended").find(({ reason }) => reason === "KindNotServed"));
  expect(record.reads).toMatchObject([
    {
      call: "children",
      error: { message: expect.stringContaining("does not serve Gizmo") },
      source: { file: expect.stringContaining("not-knowing.test.ts") },
    },
  ]);
});

test("an owner waits to be deleted while its child in another namespace is of a version that is not served", async () => {
  const { Beta, V1, serveBeta } = await twoVersions();
  const [s, namespace] = [await stage(), await plane.namespace()];
  const reconcile = async (_widget, ctx) =>
    void (await ctx.apply(Beta, { metadata: { name: "g", namespace } }));
  await s.start(defineController(Widget, { owns: [Beta], reconcile }), {
    namespaces: [s.namespace, namespace],
  });
  await s.widget("a");
  await s.ready("a");
  await serveBeta(false);
  await waitFor(() => s.of("fault-began").some(({ fault }) => fault.includes("is not served")));
  await s.delete(Widget, "a");
  await s.until(Widget, "a", (it) => ["KindNotServed", "ClusterFault"].includes(condition(it).reason));
  await serveBeta(true);
  await s.gone(Widget, "a");
  expect(await plane.client.get(V1, "g", { namespace })).toBeUndefined();
});

test("a child is one object, whichever of two versions names it", async () => {
  const { Beta, V1 } = await twoVersions();
  const s = await stage();
  await s.start(
    defineController(Widget, {
      owns: [V1, Beta],
      async reconcile({ spec: { text, size } }, ctx) {
        if (text !== "none")
          await ctx.apply(size % 2 ? Beta : V1, { metadata: { name: "a" }, spec: { [`n${size}`]: 1 } });
        await ctx.prune();
      },
    }),
  );
  await s.widget("a");
  await s.ready("a");
  const { uid } = (await s.get(V1, "a")).metadata;
  for (const size of [2, 3]) {
    await s.edit("a", { size });
    const { metadata, spec } = await s.get(V1, "a");
    expect([metadata.uid, spec]).toEqual([uid, { [`n${size}`]: 1 }]);
  }
  await s.edit("a", { text: "none" });
  expect(await s.get(V1, "a")).toBeUndefined();
  s.expectQuietLog();
});
