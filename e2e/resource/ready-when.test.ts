import { defineController, defineKind, isReady } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { expect, onTestFinished, test } from "vitest";
import { Widget } from "../runtime/resources.ts";
import { privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";

async function thirdParty(readyWhen) {
  const Theirs = privateResource({ managesStatus: false });
  await plane.install(Theirs);
  onTestFinished(() => plane.client.delete(CustomResourceDefinition, Theirs.crd().metadata.name));
  return defineKind({ group: Theirs.group, version: "v1", kind: "Gizmo", readyWhen });
}

test.each([
  ["no rule", undefined, undefined, { phase: "Up" }],
  ["a condition", "Up", { phase: "Up" }, { conditions: [{ type: "Up", status: "True" }] }],
  ["a function", ({ status }) => status?.phase === "Up", { phase: "Down" }, { phase: "Up" }],
])("with %s, an owner waits for a third party's child", async (_, readyWhen, early, late) => {
  const Gizmo = await thirdParty(readyWhen);
  const s = await stage();
  const report = (status) => s.patch(Gizmo, "a", { status }, { subresource: "status" });
  const verdicts = [];
  await s.start(
    defineController(Widget, {
      owns: [Gizmo],
      async reconcile(_, ctx) {
        const applied = await ctx.apply(Gizmo, { metadata: { name: "a" }, spec: {} });
        const read = [await ctx.get(Gizmo, "a"), ...(await ctx.list(Gizmo)), ...(await ctx.children(Gizmo))];
        verdicts.push([applied, ...read].map(isReady));
        if (!isReady(applied)) return ctx.wait("Starting", "Not yet");
      },
    }),
  );
  await s.widget("a");
  await s.reason("a", "Starting");
  expect((await s.record("a", 1)).related).toMatchObject([{ state: "progressing" }]);
  if (early) expect(isReady(await report(early))).toBe(false);

  await report(late);
  await s.until(Gizmo, "a", isReady);
  await s.ready("a");
  expect([verdicts[0], verdicts.at(-1)]).toEqual([Array(4).fill(false), Array(4).fill(true)]);
});

test.each([
  ["exists", { state: "ready" }],
  [
    ({ status }) => status.phase === "Up",
    { state: "progressing", message: expect.stringContaining("threw") },
  ],
])(
  "a record judges a child by its kind's rule, and survives one that throws (%#)",
  async (readyWhen, related) => {
    const Gizmo = await thirdParty(readyWhen);
    const s = await stage();
    await s.start(
      defineController(Widget, {
        owns: [Gizmo],
        reconcile: async (_, ctx) => void (await ctx.apply(Gizmo, { metadata: { name: "a" }, spec: {} })),
      }),
    );
    await s.widget("a");
    await s.ready("a");
    expect((await s.record("a", 1)).related).toMatchObject([related]);
  },
);
