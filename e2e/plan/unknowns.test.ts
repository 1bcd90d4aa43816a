// CRDs that change or are not there yet, and what else a plan cannot know.
import { defineController, defineKind, defineResource, k8s, optional, z } from "@trimtab/core";
import { ConfigMap, Deployment, Namespace, Secret } from "@trimtab/core/kinds";
import { plan, waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { Fleet, Widget } from "../runtime/resources.ts";
import { privateResource } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { deny } from "../support/policy.ts";
import { counts, planStage, titles, widgets, workload } from "./stage.ts";

const reading = (...resources) => ({ apiGroups: ["*"], resources, verbs: ["get", "list"] });
const databases = (image) =>
  widgets(
    [Deployment],
    async ({ metadata: { name } }, ctx) => void (await ctx.apply(Deployment, workload(name, image))),
  );

test("a changed CRD tells what breaks and which objects stop being valid, and its new fields can be written", async () => {
  const s = await planStage();
  const token = z.string().check(k8s.sensitive());
  const Old = privateResource({
    spec: z.object({ size: z.int(), token: token.optional() }),
    status: z.object({}),
  });
  await plane.install(Old);
  await s.create(Old, "small", { spec: { size: 1 } });
  await s.create(Old, "large", { spec: { size: 9, token: "a-secret-token" } });
  const { group, version, kind } = Old;
  const spec = z.object({
    size: z.int().max(5),
    token: token.regex(/^t-/).optional(),
    tier: z.string().optional(),
  });
  const New = defineResource({ group, version, kind, spec, status: z.object({ phase: z.string() }) });
  const controller = defineController(New, { reconcile: (_object, ctx) => ctx.setStatus({ phase: "up" }) });
  const edit = (name, fields) => ({ apiVersion: New.apiVersion, kind, metadata: { name }, spec: fields });

  const edits = [edit("tiered", { size: 2, tier: "gold" }), edit("huge", { size: 7 })];
  const planned = await s.plan(controller, { edits, namespace: s.namespace });
  expect(planned.crds).toMatchObject([
    {
      effect: "updated",
      changes: expect.arrayContaining([{ severity: "error", message: expect.stringContaining("spec.size") }]),
      invalid: [
        {
          object: { name: "large" },
          problems: [expect.stringContaining("spec.size"), expect.stringContaining("spec.token")],
        },
      ],
    },
  ]);
  expect(planned.edits).toMatchObject([
    { outcome: "written", unjudged: expect.stringContaining("older CRD") },
    { outcome: "failed", error: { message: expect.stringContaining("the new CRD refuses it") } },
  ]);
  expect(counts(planned)).toEqual({ failing: 1, status: 2 });
  expect(planned.objects[0].end).toEqual({
    type: "failing",
    reason: "InvalidSpec",
    message: expect.any(String),
  });
  expect(JSON.stringify(planned)).not.toContain("a-secret-token");
});

test("an admission policy's refusal counts, though the CRD changes", async () => {
  const s = await planStage();
  const Old = privateResource();
  const { group, version, kind, apiVersion } = Old;
  await plane.install(Old);
  const resourceRules = [
    { apiGroups: [group], apiVersions: ["*"], operations: ["CREATE"], resources: ["*"] },
  ];
  const manifest = { apiVersion, kind, metadata: { name: "a", namespace: s.namespace }, spec: {} };
  await deny(group, { resourceRules }, () => plane.client.create(Old, manifest, { dryRun: true }));

  const New = defineResource({ group, version, kind, spec: z.object({ tier: z.string().optional() }) });
  const { edits } = await s.plan(defineController(New, { reconcile() {} }), { edits: [manifest] });
  expect(edits).toMatchObject([{ outcome: "failed", error: { message: expect.stringContaining("denied") } }]);
});

test("an edit in a version that no handler would see is not taken", async () => {
  const s = await planStage();
  const Autoscaler = defineKind({ group: "autoscaling", version: "v2", kind: "HorizontalPodAutoscaler" });
  const edits = [{ apiVersion: "autoscaling/v1", kind: Autoscaler.kind, metadata: { name: "a" } }];
  await expect(
    s.plan(
      widgets([], () => {}, { reads: [Autoscaler] }),
      { edits },
    ),
  ).rejects.toThrow("reads HorizontalPodAutoscaler in autoscaling/v2");
});

test("a namespace leaves out cluster-scoped objects and says so, unless one is named", async () => {
  const s = await planStage();
  const { namespace } = s;
  await plane.client.create(Fleet, { metadata: { name: namespace }, spec: {} });
  onTestFinished(async () => void (await plane.client.delete(Fleet, namespace)));
  const fleets = defineController(Fleet, { reconcile() {} });
  expect((await s.plan(fleets, { namespace })).unknowns).toEqual([
    expect.stringContaining("A Fleet is in no namespace"),
  ]);
  expect((await s.plan(fleets, { namespace, object: { kind: Fleet, name: namespace } })).summary.total).toBe(
    1,
  );
});

test("a timer that follows a write is told as a wait", async () => {
  const s = await planStage();
  await s.widget("a");
  const controller = widgets([], (_widget, ctx) => ctx.requeueAfter({ seconds: 30 }));
  expect((await s.plan(controller)).objects).toMatchObject([{ end: { type: "waiting", reason: "Timer" } }]);
  await s.settle(controller, "a");
  expect(await s.plan(controller)).toMatchObject({ objects: [], unknowns: [] });
});

test("a refusal still counts if the handler cannot be followed after it", async () => {
  const s = await planStage();
  await s.widget("a");
  const controller = widgets([Deployment], async (_widget, ctx) => {
    await ctx.apply(Deployment, workload("a", "db:1", { replicas: -1 })).catch(() => fetch(s.proxy.url));
  });
  expect(counts(await s.plan(controller))).toEqual({ refused: 1, unplanned: 1 });
});

test("a namespace that is being deleted refuses nothing that counts", async () => {
  const s = await planStage();
  await s.widget("a", {}, { finalizers: ["example.com/stay"] });
  onTestFinished(async () => void (await s.patch(Widget, "a", { metadata: { finalizers: null } })));
  const controller = widgets(
    [ConfigMap],
    async (_widget, ctx) => void (await ctx.apply(ConfigMap, { metadata: { name: "a" } })),
  );
  const before = async () => {
    await plane.client.delete(Namespace, s.namespace);
    const options = { namespace: s.namespace, dryRun: true };
    await waitFor(() =>
      plane.client.create(ConfigMap, { metadata: { name: "a" } }, options).then(
        () => false,
        () => true,
      ),
    );
  };
  s.proxy.inject({ match: { verb: "patch", resource: "configmaps" }, times: 1, before });
  expect(counts(await s.plan(controller))).toEqual({ nothing: 1 });
});

test("a first install is planned, with the objects that are supposed", async () => {
  const s = await planStage();
  const Gizmo = privateResource();
  const controller = defineController(Gizmo, {
    owns: [ConfigMap],
    reconcile: async (_object, ctx) => void (await ctx.apply(ConfigMap, { metadata: { name: "a" } })),
  });
  const edits = [{ apiVersion: Gizmo.apiVersion, kind: "Gizmo", metadata: { name: "a" }, spec: {} }];
  const planned = await s.plan(controller, { edits, namespace: s.namespace });
  expect(planned.crds).toMatchObject([{ effect: "created", changes: [] }]);
  expect(titles(planned)).toEqual(["1: ConfigMap created"]);
});

test("objects under a version that is not served yet are not taken for none", async () => {
  const s = await planStage();
  const Old = privateResource();
  await plane.install(Old);
  await s.create(Old, "a", { spec: {} });
  const New = defineResource({ group: Old.group, version: "v2", kind: "Gizmo", spec: z.object({}) });
  const planned = await s.plan(defineController(New, { reconcile() {} }));
  expect(planned.incomplete).toBe(true);
  expect(planned.unknowns).toEqual([expect.stringContaining("Install the new CRD first")]);
  expect(planned.crds).toMatchObject([{ refused: true, invalid: [{ object: { name: "a" } }] }]);
});

test("a child whose CRD is not there is shown as not judged, and an optional one is left out", async () => {
  const s = await planStage();
  const [Needed, Extra] = [privateResource(), privateResource({ kind: "Extra" })];
  await s.widget("a");
  const planned = await s.plan(
    widgets([Needed, optional(Extra)], async (_widget, ctx) => {
      await ctx.apply(Needed, { metadata: { name: "a" }, spec: {} });
      if (ctx.isServed(Extra)) await ctx.apply(Extra, { metadata: { name: "a" }, spec: {} });
    }),
  );
  expect(planned.objects[0].writes).toMatchObject([
    { effect: "created", unjudged: "The cluster does not serve Gizmo yet." },
  ]);
  expect(planned.unknowns).toEqual([expect.stringContaining("does not serve Gizmo")]);
});

test("someone who may only read gets the same answer, marked as not judged", async () => {
  const s = await planStage();
  await s.widget("a");
  await s.settle(databases("db:1"), "a");
  const account = await plane.serviceAccount({ namespace: s.namespace, rules: [reading("*")] });
  const operator = s.operatorOf(databases("db:2"), { namespaces: undefined });
  const planned = await plan(account, operator, { namespace: s.namespace });
  expect(titles(planned)).toEqual(["1: image 1 → 2"]);
  expect(planned.objects[0].writes).toMatchObject([
    { restarts: true, unjudged: expect.stringContaining("may not patch deployments") },
  ]);
  expect(planned.unknowns).toEqual([
    expect.stringContaining("Changes of a CRD are not known"),
    expect.stringContaining("only in"),
  ]);
});

test("a kind that may not be listed leaves its controller's objects unplanned", async () => {
  const s = await planStage();
  await s.widget("a");
  const account = await plane.serviceAccount({ namespace: s.namespace, rules: [reading("widgets")] });
  const planned = await s.plan(
    widgets([], () => {}, { reads: [Secret] }),
    {},
    account,
  );
  expect(counts(planned)).toEqual({ unplanned: 1 });
  expect(planned.unknowns[0]).toMatch(/widget controller could not be planned.*may not list secrets/);
});

test("a read that is denied is not planned past, even if the handler catches it", async () => {
  const s = await planStage();
  await s.widget("a");
  const account = await plane.serviceAccount({ namespace: s.namespace, rules: [reading("widgets")] });
  const controller = widgets(
    [],
    async (_widget, ctx) => void (await ctx.client.get(Secret, "a").catch(() => undefined)),
  );
  expect((await s.plan(controller, {}, account)).objects).toMatchObject([
    { verdicts: ["unplanned"], end: { reason: "Forbidden" } },
  ]);
});

test("a wait is told, also where nothing changes up to it", async () => {
  const s = await planStage();
  await s.widget("a");
  const controller = widgets([], (_widget, ctx) =>
    ctx.wait("Backup", "It runs", { retryAfter: { milliseconds: 1 } }),
  );
  expect((await s.plan(controller)).objects).toMatchObject([
    { verdicts: ["status"], end: { type: "waiting" } },
  ]);
  await s.start(widgets([], (_widget, ctx) => ctx.wait("Backup", "It runs")));
  await s.reason("a", "Backup", Widget);
  const planned = await s.plan(controller);
  expect(counts(planned)).toEqual({ nothing: 1 });
  expect(planned.unknowns).toEqual([expect.stringMatching(/wait \(Backup\).*Widget .*\/a/)]);
});

test("a server that fails makes no object look unchanged or broken", async () => {
  const s = await planStage();
  await s.widget("a");
  s.proxy.inject({ match: { verb: "patch", resource: "deployments" }, status: 500 });
  expect(counts(await s.plan(databases("db:1")))).toEqual({ unplanned: 1 });
});
