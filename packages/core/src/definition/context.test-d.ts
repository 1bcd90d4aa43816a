import { expectTypeOf, test } from "vitest";
import { ConfigMap, Deployment, Secret, Service } from "../kinds/index.ts";
import type { ObjectOf } from "../resource/kind.ts";
import { anyKind } from "./any-kind.ts";
import type { Context, Declared } from "./context.ts";
import { defineController } from "./definition.ts";
import { optional } from "./optional.ts";
import { Website } from "./test/website.ts";
import { watch } from "./watch.ts";

test("each call takes the kinds that are declared for it, and answers in their types", () => {
  defineController(Website, {
    owns: [ConfigMap],
    reads: [Secret],
    writes: [Service],
    async reconcile({ spec }, ctx) {
      expectTypeOf(spec).toEqualTypeOf<{ html: string; replicas: number }>();
      expectTypeOf(await ctx.get(Secret, "a")).toEqualTypeOf<ObjectOf<typeof Secret> | undefined>();
      expectTypeOf(await ctx.list(Website)).toEqualTypeOf<ObjectOf<typeof Website>[]>();
      expectTypeOf(await ctx.apply(ConfigMap, { data: {} })).toEqualTypeOf<ObjectOf<typeof ConfigMap>>();
      await ctx.patch(
        Service,
        "a",
        (draft) => void expectTypeOf(draft).toEqualTypeOf<ObjectOf<typeof Service>>(),
      );
      // @ts-expect-error It is in no list.
      await ctx.get(Deployment, "a");
      // @ts-expect-error It is only read.
      await ctx.apply(Secret, {});
      // @ts-expect-error It is only read.
      await ctx.prune({ kinds: [Secret] });
      // @ts-expect-error It is owned, not written.
      await ctx.patch(ConfigMap, "a", {});
      // @ts-expect-error A ConfigMap has no spec.
      await ctx.apply(ConfigMap, { spec: {} });
    },
  });
});

test("a list's fields must be paths that end at a value", () => {
  defineController(Website, {
    reads: [Deployment],
    async reconcile(_website, ctx) {
      expectTypeOf(
        await ctx.list(Website, { fields: { "spec.html": "a", "spec.replicas": "1" } }),
      ).toEqualTypeOf<ObjectOf<typeof Website>[]>();
      await ctx.list(Deployment, { fields: { "spec.template.spec.volumes.secret.secretName": "a" } });
      await ctx.list(Deployment, {
        fields: { "spec.template.spec.containers.args": "a" },
        labels: { a: "b" },
      });
      await ctx.list(Deployment, { fields: { "metadata.annotations.example.com/team": "a" } });
      await ctx.list(Deployment, { fields: "spec.paused!=true" });
      await ctx.list(Deployment, { fields: {} as Record<string, string> });
      // @ts-expect-error It is misspelt.
      await ctx.list(Website, { fields: { "spec.htm": "a" } });
      // @ts-expect-error It holds an object.
      await ctx.list(Deployment, { fields: { "spec.selector": "a" } });
      // @ts-expect-error It goes on past a value.
      await ctx.list(Website, { fields: { "spec.html.length": "1" } });
      // @ts-expect-error A value is text.
      await ctx.list(Website, { fields: { "spec.replicas": 1 } });
    },
  });
});

test("with no lists only the controller's own kind can be read, and the error is a sentence", () => {
  defineController(Website, {
    async reconcile(_, ctx) {
      expectTypeOf<
        Parameters<typeof ctx.get<typeof Secret>>[0]
      >().toEqualTypeOf<"Secret is not declared: add it to the controller's reads">();
      // @ts-expect-error Nothing is owned.
      await ctx.children(Website);
    },
  });
  expectTypeOf<
    Declared<typeof Secret, typeof ConfigMap, "owns">
  >().toEqualTypeOf<"Secret is not declared: add it to the controller's owns">();
});

test("status takes the schema's fields, or null", () => {
  defineController(Website, {
    reconcile(_, ctx) {
      ctx.setStatus({ url: "a" });
      ctx.setStatus({ url: null });
      // @ts-expect-error It is text.
      ctx.setStatus({ url: 1 });
      // @ts-expect-error There is no such field.
      ctx.setStatus({ link: "a" });
      // @ts-expect-error Conditions have a call of their own.
      ctx.setStatus({ conditions: [] });
    },
  });
});

test("finalize cannot count on a valid spec", () => {
  defineController(Website, {
    reconcile: (_, ctx) => ctx.wait("Starting", ""),
    finalize(site) {
      expectTypeOf(site.spec).toEqualTypeOf<{ html?: string; replicas?: number }>();
      expectTypeOf(site.metadata.uid).toBeString();
    },
  });
});

test("a handler returns nothing or a wait", () => {
  // @ts-expect-error That is how other frameworks ask for a timer.
  defineController(Website, { reconcile: async () => ({ requeueAfter: 5 }) });
});

test("a function can ask for a context with fewer kinds than the controller declares", () => {
  const applyPage = (ctx: Context<typeof Website, typeof ConfigMap, never, never>) =>
    ctx.apply(ConfigMap, {});
  const readKey = (ctx: Context<typeof Website, never, typeof Secret, never>) => ctx.get(Secret, "a");
  const logOnly = (ctx: Context) => ctx.log.info("a");
  defineController(Website, {
    owns: [ConfigMap, Deployment],
    reads: [Secret, Service],
    async reconcile(_, ctx) {
      expectTypeOf(await applyPage(ctx)).toEqualTypeOf<ObjectOf<typeof ConfigMap>>();
      await readKey(ctx);
      logOnly(ctx);
    },
  });
});

test("a function cannot ask for a kind that the controller does not declare", () => {
  const applyServer = (ctx: Context<typeof Website, typeof ConfigMap | typeof Deployment, never, never>) =>
    ctx.apply(Deployment, {});
  defineController(Website, {
    owns: [ConfigMap],
    async reconcile(_, ctx) {
      // @ts-expect-error Deployment is not owned.
      await applyServer(ctx);
    },
  });
});

test("observedGeneration cannot be set", () => {
  defineController(Website, {
    reconcile(_, ctx) {
      // @ts-expect-error It throws at run time.
      ctx.setStatus({ observedGeneration: 1 });
    },
  });
});

test("an optional kind is declared like any other, and only a written kind can be held", () => {
  defineController(Website, {
    owns: [ConfigMap, optional(Deployment)],
    reads: [Service],
    writes: [Secret],
    triggers: { object: (previous, current) => previous.spec.html !== current.spec.html },
    watches: [watch(Service, { map: ({ spec }) => [spec?.externalName ?? ""] })],
    async reconcile(_, ctx) {
      expectTypeOf(ctx.isServed(Deployment)).toEqualTypeOf<boolean>();
      await ctx.get(Secret, "a", { hold: true });
      // @ts-expect-error It is only read.
      await ctx.get(Service, "a", { hold: true });
    },
  });
});

test("with anyKind every kind can be applied, and a manifest needs no cast", () => {
  const manifests: Record<string, unknown>[] = [];
  defineController(Website, {
    owns: [anyKind],
    clusters: true,
    async reconcile({ spec }, ctx) {
      expectTypeOf(await ctx.apply(ConfigMap, { data: {} })).toEqualTypeOf<ObjectOf<typeof ConfigMap>>();
      const remote = await ctx.cluster({ secret: spec.html });
      for (const target of [ctx, remote]) {
        for (const manifest of manifests) await target.apply(await target.kindOf(manifest), manifest);
        const [first] = await target.applyAll(spec.html);
        expectTypeOf(first?.spec).toBeUnknown();
        await target.applyAll([{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: {} }]);
        await target.prune();
      }
      expectTypeOf(await remote.get(Secret, "a")).toEqualTypeOf<ObjectOf<typeof Secret> | undefined>();
      // @ts-expect-error A ConfigMap has no spec.
      await remote.apply(ConfigMap, { spec: {} });
      // @ts-expect-error What is owned is not written.
      await ctx.patch(ConfigMap, "a", {});
      // @ts-expect-error It takes one of the two.
      await ctx.cluster({ secret: "a", serviceAccount: "b" });
    },
  });
});
