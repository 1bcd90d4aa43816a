import { defineController, optional } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, privateResource, stage } from "./stage.ts";

const withGizmo = (Gizmo) =>
  defineController(Widget, {
    owns: [optional(Gizmo)],
    async reconcile({ metadata: { name }, spec }, ctx) {
      if (spec.text === "uninterested") return;
      const served = spec.text === "unasked" || ctx.isServed(Gizmo);
      if (served) await ctx.apply(Gizmo, { metadata: { name }, spec: {} });
      await ctx.prune();
      ctx.setStatus({ text: served ? "with" : "without" });
    },
  });

const crdName = (Gizmo) => `${Gizmo.plural}.${Gizmo.group}`;
const says = (s, text) => s.until(Widget, "a", (it) => it.status?.text === text);

test("an optional kind comes and goes with one line each time, and wakes only those who asked", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  await s.start(withGizmo(Gizmo));
  await s.widget("a");
  await s.widget("b", { text: "uninterested" });
  await says(s, "without");

  for (let round = 0; round < 2; round++) {
    await plane.install(Gizmo);
    await says(s, "with");
    expect(await s.get(Gizmo, "a")).toBeDefined();
    await plane.client.delete(CustomResourceDefinition, crdName(Gizmo));
    await plane.waitForAbsence(CustomResourceDefinition, crdName(Gizmo));
    await says(s, "without");
  }

  s.expectQuietLog();
  expect(s.logs.filter(({ message }) => message.includes("It is optional"))).toHaveLength(3);
  expect(s.runs("b")).toHaveLength(1);
  expect(s.runs("a")[1].causes).toMatchObject([{ object: { name: crdName(Gizmo) }, change: "created" }]);
  expect(s.proxy.requests.filter(({ resource }) => resource === "customresourcedefinitions")).toEqual([]);
});

test("refusals that come and go prune no child of the kind, and are logged once", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  await plane.install(Gizmo);
  await s.start(withGizmo(Gizmo));
  await s.widget("a");
  await says(s, "with");
  const { metadata } = await s.get(Gizmo, "a");

  s.proxy.inject({
    match: { verb: "patch", resource: Gizmo.plural },
    status: 403,
    message: "create not allowed while custom resource definition is terminating",
    times: 2,
  });
  await s.widget("b");
  await says(s, "without");
  await s.until(Gizmo, "b");
  await says(s, "with");
  expect.soft((await s.get(Gizmo, "a")).metadata.uid).toBe(metadata.uid);
  expect(s.logs.filter(({ message }) => message.includes("It is optional"))).toHaveLength(1);
  s.expectQuietLog();
});

test("applying an optional kind that is not served waits for it", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  await s.start(withGizmo(Gizmo));
  await s.widget("a", { text: "unasked" });
  expect(condition(await s.reason("a", "KindNotServed")).message).toContain("ctx.isServed");
  await plane.install(Gizmo);
  await s.ready("a");
  s.expectQuietLog();
});

test("reading an optional kind finds nothing until it is served", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  await s.start(
    defineController(Widget, {
      reads: [optional(Gizmo)],
      async reconcile(_widget, ctx) {
        ctx.setStatus({ text: `${(await ctx.list(Gizmo)).length} ${Boolean(await ctx.get(Gizmo, "g"))}` });
      },
    }),
  );
  await s.widget("a");
  await says(s, "0 false");
  await plane.install(Gizmo);
  await s.create(Gizmo, "g", { spec: {} });
  await says(s, "1 true");
  s.expectQuietLog();
});

test("a kind that another controller needs is still a fault, which holds up only that one", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  await s.launch([withGizmo(Gizmo), defineController(Gizmo, { reconcile() {} })]);
  await s.widget("a");
  await says(s, "without");
  await waitFor(() => s.problems().some(({ fault }) => fault?.includes("is not served")));
});
