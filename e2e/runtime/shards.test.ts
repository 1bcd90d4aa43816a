import { defineController } from "@trimtab/core";
import { ConfigMap, Namespace } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { stage } from "./stage.ts";

const SHARD = "trimtab.dev/shard";

async function sharded(options = {}) {
  const s = await stage();
  const far = await plane.namespace();
  const finalized = [];
  const start = (shard) =>
    s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        async reconcile({ metadata: { name }, spec }, ctx) {
          for (const child of spec.names ?? []) await ctx.apply(ConfigMap, { metadata: { name: child } });
          await ctx.apply(ConfigMap, { metadata: { name, namespace: far } });
          await ctx.prune();
          ctx.setStatus({ id: shard });
        },
        finalize: ({ metadata }) => void finalized.push(`${shard} ${metadata.name}`),
        ...options,
      }),
      { shard, namespaces: [s.namespace, far] },
    );
  const move = (name, shard, spec = {}) =>
    s.patch(Widget, name, { metadata: { labels: { [SHARD]: shard } }, spec });
  const runBy = (name, shard) => s.until(Widget, name, ({ status }) => status.id === shard);
  const children = async () =>
    [...(await s.list(ConfigMap)), ...(await plane.client.list(ConfigMap, { namespace: far }))].map(
      ({ metadata }) => metadata,
    );
  return { s, start, move, runBy, children, finalized };
}

test("each shard runs and watches only its own objects and children", async () => {
  const { s, start, runBy, children } = await sharded();
  await Promise.all([start("default"), start("b")]);
  await s.widget("plain");
  await s.widget("labelled", {}, { labels: { [SHARD]: "b" } });
  await Promise.all([runBy("plain", "default"), runBy("labelled", "b")]);

  expect(s.runs()).toHaveLength(2);
  expect((await children()).map(({ name, labels }) => [name, labels[SHARD]])).toEqual([
    ["labelled", "b"],
    ["plain", undefined],
  ]);
  const watches = s.proxy.requests.filter(({ verb }) => verb === "list" || verb === "watch");
  // A child that has only an ownerReference has no shard's label either.
  const unsharded = watches.filter(({ query }) => !query.labelSelector?.includes(SHARD));
  expect(
    new Set(unsharded.map((it) => `${it.resource} ${it.metadataOnly} ${it.query.labelSelector}`)),
  ).toEqual(new Set(["configmaps true trimtab.dev/operator!=test"]));
});

test.each([
  ["no selector", {}],
  ["a selector that finalizes", { selector: { labels: "!other" }, finalizeDeselected: true }],
])(
  "a move with %s finalizes nothing and keeps the children, which the new shard then prunes and mends",
  async (_, options) => {
    const { s, start, move, runBy, children, finalized } = await sharded(options);
    await Promise.all([start("default"), start("b")]);
    await s.widget("w", { names: ["kept", "dropped"] });
    await runBy("w", "default");
    const uids = (await children()).map(({ uid }) => uid);

    await move("w", "b");
    await runBy("w", "b");
    expect((await children()).map(({ uid, labels }) => [uid, labels[SHARD]])).toEqual(
      uids.map((uid) => [uid, "b"]),
    );

    await move("w", null, { names: ["kept"] });
    await runBy("w", "default");
    await s.gone(ConfigMap, "dropped");
    await s.delete(ConfigMap, "kept");
    await s.until(ConfigMap, "kept");
    expect(finalized).toEqual([]);
    s.expectQuietLog();
  },
);

test("an object that was moved and deleted while its shard was down is cleaned up when that starts", async () => {
  const { s, start, move, runBy, children, finalized } = await sharded();
  await start("default");
  await s.widget("w");
  await runBy("w", "default");
  await move("w", "b");
  await waitFor(() => s.states("w").includes("gone"));
  await s.delete(Widget, "w");

  await start("b");
  await s.gone(Widget, "w");
  expect(await children()).toEqual([]);
  expect(finalized).toEqual(["b w"]);
});

test("a child that cannot be relabelled holds up only its own owner", async () => {
  const { s, start, move, runBy } = await sharded();
  await start("default");
  for (const name of ["stuck", "free"]) {
    await s.widget(name);
    await runBy(name, "default");
    await move(name, "b");
  }
  const refusal = s.proxy.inject({ match: { resource: "configmaps", name: "stuck" }, status: 403 });
  await start("b");
  await runBy("free", "b");
  await s.reason("stuck", "Forbidden");
  refusal.clear();
  await runBy("stuck", "b");
});

test("children are fetched over in a namespace whose watches came into step after another's", async () => {
  const s = await stage();
  const late = await plane.namespace();
  const labels = { "shards-test": s.namespace };
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      for (const name of spec.names ?? []) await ctx.apply(ConfigMap, { metadata: { name } });
      await ctx.prune();
    },
  });
  const options = (shard) => ({ shard, namespaces: { labels } });
  for (const namespace of [s.namespace, late]) {
    await plane.client.patch(Namespace, namespace, { metadata: { labels } });
    await plane.client.create(Widget, { metadata: { name: "w", namespace }, spec: { names: ["child"] } });
  }
  const first = await s.start(controller, options("default"));
  await s.ended("w", 2);
  await first.stop();
  for (const namespace of [s.namespace, late]) {
    const moved = { metadata: { labels: { [SHARD]: "b" } }, spec: { names: [] } };
    await plane.client.patch(Widget, "w", moved, { namespace });
  }

  const [early, slow] = [s.namespace, late].map((namespace) =>
    s.proxy.inject({ match: { resource: "configmaps", namespace }, hold: "requests" }),
  );
  await s.launch(controller, options("b"));
  await waitFor(() => s.host.act({ type: "reconcile", controller: "widget", namespace: late, name: "w" }));
  early.clear();
  await s.gone(ConfigMap, "child");
  slow.clear();
  await plane.waitForAbsence(ConfigMap, "child", { namespace: late });
});
