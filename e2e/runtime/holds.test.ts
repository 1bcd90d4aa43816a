import { defineController } from "@trimtab/core";
import { Namespace, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, gate, patiently, stage } from "./stage.ts";

const holder = (finalize = (_widget, _ctx) => undefined) =>
  defineController(Widget, {
    writes: [Secret],
    async reconcile({ spec }, ctx) {
      if (spec.size === 0) throw new Error("Broken");
      if (!(await ctx.get(Secret, spec.text, { hold: true }))) return ctx.wait("SecretMissing", spec.text);
    },
    finalize,
  });

const holdBy = (widget) => `widget.test.trimtab.dev/held-by-${widget.metadata.uid}`;
const finalizers = async (s, name) => (await s.get(Secret, name)).metadata.finalizers ?? [];

async function holding(controller = holder()) {
  const s = await stage();
  await s.create(Secret, "one", { stringData: { token: "credential" } });
  const operator = await s.start(controller);
  const widget = await s.widget("a");
  await s.ready("a");
  return { s, operator, widget };
}

test("a held Secret outlasts the finalize that needs it when their namespace is deleted", async () => {
  const slow = gate();
  const seen = [];
  const { s, widget } = await holding(
    holder(async (_widget, ctx) => {
      await slow.opened;
      seen.push((await ctx.client.get(Secret, "one"))?.data.token);
    }),
  );
  expect(await finalizers(s, "one")).toEqual([holdBy(widget)]);
  await plane.client.delete(Namespace, s.namespace);
  await s.until(Secret, "one", (it) => it.metadata.deletionTimestamp, patiently);
  slow.open();
  await s.gone(Secret, "one");
  await s.gone(Widget, "a");
  expect(seen).toEqual([btoa("credential")]);
  s.expectQuietLog();
});

test("a hold ends with a ready run that no longer takes it, and not with one that failed", async () => {
  const { s, widget } = await holding();
  await s.create(Secret, "two");
  await s.patch(Widget, "a", { spec: { text: "two", size: 0 } });
  await s.reason("a", "Error");
  expect(await finalizers(s, "one")).toEqual([holdBy(widget)]);
  await s.patch(Widget, "a", { spec: { size: 1 } });
  await s.ready("a");
  expect([await finalizers(s, "one"), await finalizers(s, "two")]).toEqual([[], [holdBy(widget)]]);
});

test("many holders share a Secret without conflicts or waking each other, and the last one frees it", async () => {
  const { s } = await holding();
  const names = [..."bcdefghi"];
  await Promise.all(names.map((name) => s.widget(name)));
  for (const name of names) await s.ready(name);
  expect(await finalizers(s, "one")).toHaveLength(9);
  await s.ignored("a", 9);
  expect(s.runs()).toHaveLength(9);
  expect((await s.recordedWrites()).filter(({ outcome }) => outcome === "conflict")).toEqual([]);

  await s.delete(Secret, "one");
  for (const name of names) await s.delete(Widget, name);
  await s.until(Secret, "one", (it) => it.metadata.finalizers.length === 1);
  await s.delete(Widget, "a");
  await s.gone(Secret, "one");
});

test("a Secret that is being deleted is absent to a new holder", async () => {
  const { s } = await holding();
  await s.delete(Secret, "one");
  await s.widget("b");
  await s.reason("b", "SecretMissing");
  expect(condition(await s.get(Widget, "a")).status).toBe("True");
});

test("a hold that someone removes along with an edit is put back", async () => {
  const { s, widget } = await holding();
  await s.patch(Secret, "one", { metadata: { finalizers: null }, stringData: { token: "replaced" } });
  await s.until(Secret, "one", (it) => it.metadata.finalizers?.includes(holdBy(widget)));
});

test("a restart writes nothing, and frees what a holder that is gone left held", async () => {
  const { s, operator, widget } = await holding();
  await s.widget("b");
  await s.ready("b");
  await operator.stop();
  await s.patch(Widget, "b", { metadata: { finalizers: null } });
  await s.delete(Widget, "b");
  const before = s.writes().length;
  await s.start(holder());
  await s.until(Secret, "one", (it) => it.metadata.finalizers.length === 1);
  await s.ended("a", 2);
  expect(await finalizers(s, "one")).toEqual([holdBy(widget)]);
  expect(s.writes().slice(before)).toEqual(["patch secrets one"]);
});

test("a release that fails after the holder has gone is tried again", async () => {
  const { s } = await holding();
  const outage = s.proxy.inject({ match: { verb: "patch", resource: "secrets" }, status: 403 });
  await s.delete(Widget, "a");
  await s.gone(Widget, "a");
  await waitFor(() => s.of("fault-began").length > 0);
  outage.clear();
  await s.until(Secret, "one", (it) => !it.metadata.finalizers);
});

test("a hold with no finalize to end it is refused", async () => {
  const s = await stage();
  await s.start(
    defineController(Widget, {
      writes: [Secret],
      reconcile: async (_widget, ctx) => void (await ctx.get(Secret, "one", { hold: true })),
    }),
  );
  await s.widget("a");
  expect(condition(await s.reason("a", "InvalidHold")).message).toContain("has none");
});
