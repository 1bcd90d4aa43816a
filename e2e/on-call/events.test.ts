import { defineController } from "@trimtab/core";
import { ConfigMap, Lease } from "@trimtab/core/kinds";
import { describeCauses } from "@trimtab/protocol/wording";
import { waitFor } from "@trimtab/testing";
import { Registry } from "prom-client";
import { expect, test } from "vitest";
import { controllerMetrics } from "../../packages/telemetry/src/controller-metrics.ts";
import { Widget } from "../runtime/resources.ts";
import { gate, stage } from "../runtime/stage.ts";

const THEIRS = "other.example.com/keep";
const idle = defineController(Widget, { reconcile() {} });
const told = (s, name, ...states) => expect.poll(() => s.states(name), { timeout: 30_000 }).toEqual(states);
const finalizersTold = (s, name) =>
  s.of("object", name).flatMap((it) => (it.deleting ? [it.deleting.finalizers] : []));

test("every selected object is told before the operator is ready, and its end whether or not it ran", async () => {
  const s = await stage();
  const busy = gate();
  const labels = { team: "a" };
  await s.widget("first", {}, { labels });
  await s.widget("other");
  await s.start(
    defineController(Widget, { selector: { labels }, concurrency: 1, reconcile: () => busy.opened }),
  );
  const beforeReady = s.events.slice(
    0,
    s.events.findIndex(({ state }) => state === "ready"),
  );
  expect(beforeReady.filter(({ type }) => type === "object")).toMatchObject([
    { state: "seen", object: { name: "first" } },
  ]);

  await waitFor(() => s.runs()[0]);
  for (const name of ["moved", "replaced"]) await s.widget(name, {}, { labels });
  await s.patch(Widget, "moved", { metadata: { labels: { team: "b" } } });
  await s.delete(Widget, "replaced");
  await s.widget("replaced", {}, { labels });
  await told(s, "replaced", "seen", "gone", "seen");
  expect([s.states("moved"), s.runs("moved"), s.states("other")]).toEqual([["seen", "gone"], [], []]);
});

test("an object that comes from another shard is not called new, and one change of a child counts once", async () => {
  const s = await stage();
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile(_widget, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name: "page" } });
      await ctx.get(ConfigMap, "page");
    },
  });
  await s.start(controller, { shard: "b" });
  await s.widget("w");
  await s.patch(Widget, "w", { metadata: { labels: { "trimtab.dev/shard": "b" } }, spec: { size: 2 } });
  const { run } = await s.ended("w", 1);
  expect(s.states("w")).toEqual(["seen"]);
  expect(describeCauses(s.runs("w")[0].causes, run.object)).toBe(
    "The Widget came into this controller's selector or shard",
  );

  await waitFor(() => s.of("ignored", "w").some(({ changed }) => changed?.name === "page"));
  await s.patch(ConfigMap, "page", { metadata: { labels: { by: "hand" } } });
  const edit = await waitFor(() =>
    s
      .runs("w")
      .flatMap(({ causes }) => causes)
      .find(({ paths }) => paths?.includes("metadata.labels.by")),
  );
  expect(edit.count).toBeUndefined();
  const deleted = { type: "child", object: edit.object, change: "deleted", count: 2 } as const;
  expect(describeCauses([deleted], run.object)).toBe("ConfigMap page was deleted");
});

test("an object that waits for another's finalizer is being deleted and not gone, also if it was so at the start", async () => {
  const s = await stage();
  for (const name of ["early", "late"]) await s.widget(name, {}, { finalizers: [THEIRS] });
  await s.delete(Widget, "early");
  await s.start(defineController(Widget, { reconcile() {}, finalize() {} }));
  const { metadata } = await s.get(Widget, "early");
  expect(s.of("object", "early")).toMatchObject([
    { state: "seen" },
    { state: "deleting", deleting: { since: Date.parse(metadata.deletionTimestamp), finalizers: [THEIRS] } },
  ]);

  const { finalizers } = (await s.ready("late")).metadata;
  await s.delete(Widget, "late");
  await told(s, "late", "seen", "deleting", "deleting");
  await s.flush();
  expect(finalizersTold(s, "late")).toEqual([finalizers, [THEIRS]]);
  for (const name of ["early", "late"]) await s.patch(Widget, name, { metadata: { finalizers: null } });
  await told(s, "early", "seen", "deleting", "gone");
  await told(s, "late", "seen", "deleting", "deleting", "gone");
});

test("one whose finalize fails, one that is paused, and one that has left the selector stay until they are let go", async () => {
  const s = await stage();
  const labels = { team: "a" };
  let isBroken = true;
  await s.start(
    defineController(Widget, {
      selector: { labels },
      finalizeDeselected: true,
      reconcile() {},
      finalize() {
        if (isBroken) throw new Error("Not now");
      },
    }),
  );
  const names = ["failing", "paused", "left"];
  for (const name of names) await s.widget(name, {}, { labels });
  for (const name of names) await s.ready(name);
  await s.patch(Widget, "paused", { metadata: { annotations: { "trimtab.dev/paused": "true" } } });
  await told(s, "paused", "seen", "paused");
  await s.patch(Widget, "left", { metadata: { labels: null } });
  for (const name of ["failing", "paused"]) await s.delete(Widget, name);
  for (const name of ["failing", "left"])
    await waitFor(() => s.ends(name).some(({ outcome }) => outcome === "failed"));
  await told(s, "paused", "seen", "paused", "deleting", "paused");
  expect([s.states("failing"), s.states("left")]).toEqual([["seen", "deleting"], ["seen"]]);

  isBroken = false;
  await told(s, "failing", "seen", "deleting", "gone");
  await told(s, "left", "seen", "gone");
});

test("a standby tells of no object, a takeover tells of all at once, and no loss of the lead calls one gone", async () => {
  const [s, standby] = [await stage(), await stage()];
  const leaderElection = { namespace: s.namespace, leaseDuration: { hours: 1 } };
  const options = { namespaces: [s.namespace], leaderElection };
  await s.widget("w");
  const first = await s.start(idle, options);
  await s.ended("w", 1);
  const second = await standby.start(idle, options);
  await waitFor(() => standby.of("replica").some(({ replica }) => replica.leader));
  expect(standby.of("object")).toEqual([]);

  await first.stop();
  await standby.ended("w", 1);
  const elected = standby.events.findIndex(({ replica }) => replica?.role === "leader");
  expect(standby.events[elected + 1]).toMatchObject({ state: "seen", object: { name: "w" } });
  expect([s.causes("w"), standby.causes("w")]).toEqual([["startup"], ["takeover"]]);

  await s.patch(Lease, "test", { spec: { holderIdentity: "rival" } });
  await waitFor(() => !second.isLeader);
  const registry = new Registry();
  standby.events.forEach(controllerMetrics(registry, [idle]));
  expect(await registry.metrics()).toContain('trimtab_objects{controller="widget",state="ready"} 0');
  await s.patch(Lease, "test", { spec: { holderIdentity: "" } });
  await standby.ended("w", 2);
  expect([s.states("w"), standby.states("w")]).toEqual([["seen"], ["seen", "seen"]]);
});

test("with no plugin, a run's line in the log gives its cause and the fields that it changed, and no value", async () => {
  const s = await stage();
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name: "page" }, data: { text: spec.text } });
      if (spec.text === "waits") return ctx.wait("Slow", "It takes a while");
      if (spec.text === "fails") throw new Error("No luck");
    },
    finalize() {},
  });
  await s.start(controller, { plugins: [], logLevel: "info" });
  const line = (start) => waitFor(() => s.logs.find(({ message }) => message.startsWith(start)));
  await s.widget("w", { text: "unlogged" });
  expect(await line("Reconciled")).toMatchObject({
    cause: "The Widget was created",
    changed: [
      "Widget w: metadata.finalizers, status.conditions, status.observedGeneration",
      "ConfigMap page: created",
    ],
  });
  for (const [text, start] of [
    ["waits", "Waiting"],
    ["fails", "Failed"],
  ]) {
    await s.patch(Widget, "w", { spec: { text } });
    expect(await line(start)).toMatchObject({
      cause: expect.stringContaining("The Widget was edited"),
      changed: ["ConfigMap page: data.text", "Widget w: status.conditions, status.observedGeneration"],
    });
  }
  await s.delete(Widget, "w");
  expect((await line("Finalized")).changed).toEqual([expect.stringMatching(/^Widget w: .*deleted$/)]);
  expect(JSON.stringify(s.logs)).not.toContain("unlogged");
});
